#include "corpus/reduce/rows.h"

#include <algorithm>

#include "generator/edit/slots.h"
#include "generator/ir/build.h"
#include "generator/ir/effects.h"
#include "generator/ir/walk.h"

namespace warpdiff {

bool is_input(const Program& program, const Expr& expr) {
  const Variable* row = row_of(program, expr);
  return row != nullptr && row->is_const;
}

bool writes_output(const Program& program, const Stmt& stmt) {
  const auto is_in_output = [&](const Expr* place) {
    const Expr* root = root_variable(*place);
    const Variable* global = root != nullptr ? find_named(program.globals, root->name) : nullptr;
    return global != nullptr && is_output(*global);
  };
  return std::ranges::any_of(results_of(stmt), is_in_output) ||
         std::ranges::any_of(memory_written_by(stmt), is_in_output);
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
