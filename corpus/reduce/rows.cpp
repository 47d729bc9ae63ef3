#include "corpus/reduce/rows.h"

#include <map>

#include "generator/ir/build.h"
#include "generator/ir/walk.h"

namespace warpdiff {

const Variable* row_of(const Program& program, const Expr& expr) {
  if (expr.kind != Expr::Kind::kIndex || expr.operands[0].kind != Expr::Kind::kVariable ||
      expr.operands[1].kind != Expr::Kind::kConstant || !expr.type.is_scalar()) {
    return nullptr;
  }
  const Variable* global = find_named(program.globals, expr.operands[0].name);
  return global != nullptr && global->storage == Storage::kRow ? global : nullptr;
}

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

std::vector<Expr*> slot_indices(Program& program, const Variable& row) {
  std::vector<Expr*> indices;
  size_t mentions = 0;
  bool escapes = false;
  for_each_expr(program, program.kernel.body, [&](Expr& expr, Use) {
    if (expr.kind == Expr::Kind::kVariable && expr.name == row.name) ++mentions;
    if (row_of(program, expr) == &row) indices.push_back(&expr.operands[1]);
    // A pointer to one slot reaches its neighbours.
    if (expr.kind == Expr::Kind::kAddress && row_of(program, expr.operands[0]) == &row) escapes = true;
  });
  if (escapes || mentions != indices.size()) indices.clear();
  return indices;
}

void renumber_slots(Program& program, Variable& row) {
  if (!row.fill.values.empty()) return;
  std::map<Word, Word> numbers;
  for (Expr* index : slot_indices(program, row)) {
    *index = constant(Scalar::kI32, numbers.emplace(index->bits, numbers.size()).first->second);
  }
  if (!numbers.empty()) row.type.extents[0] = static_cast<uint32_t>(numbers.size());
}

}  // namespace warpdiff
