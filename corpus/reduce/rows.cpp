#include "corpus/reduce/rows.h"

#include "generator/edit/slots.h"
#include "generator/ir/build.h"
#include "generator/ir/walk.h"

namespace warpdiff {

bool is_input(const Program& program, const Expr& expr) {
  const Variable* row = row_of(program, expr);
  return row != nullptr && row->is_const;
}

bool writes_output(const Program& program, const Stmt& stmt) {
  const Expr* root = nullptr;
  if (const auto* assign = std::get_if<Assign>(&stmt.node)) root = root_variable(assign->place);
  if (const auto* atomic = std::get_if<Atomic>(&stmt.node)) root = root_variable(atomic->place);
  const Variable* global = root != nullptr ? find_named(program.globals, root->name) : nullptr;
  return global != nullptr && is_output(*global);
}

uint64_t fill_seed(const Program& program) {
  for (const Variable& global : program.globals) {
    if (global.storage == Storage::kRow && global.fill.seed) return *global.fill.seed;
  }
  return 1;
}

Expr fresh_input(Program& program, Scalar type) { return new_input(program, type, fill_seed(program)); }

Expr StandIns::input_for(Program& program, const Expr& expr, Scalar type) {
  for (const auto& [known, input] : inputs_) {
    if (known == expr) return input;
  }
  return inputs_.emplace_back(expr, fresh_input(program, type)).second;
}

}  // namespace warpdiff
