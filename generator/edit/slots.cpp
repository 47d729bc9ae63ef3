#include "generator/edit/slots.h"

#include <map>

#include "generator/edit/queries.h"
#include "generator/ir/build.h"
#include "generator/ir/effects.h"

namespace warpdiff {

const Variable* row_of(const Program& program, const Expr& expr) {
  if (expr.kind != Expr::Kind::kIndex || expr.operands[0].kind != Expr::Kind::kVariable ||
      expr.operands[1].kind != Expr::Kind::kConstant || !expr.type.is_scalar()) {
    return nullptr;
  }
  const Variable* global = find_named(program.globals, expr.operands[0].name);
  return global != nullptr && global->storage == Storage::kRow ? global : nullptr;
}

std::vector<Expr*> slot_indices(Program& program, const Variable& row) {
  std::vector<Expr*> indices;
  size_t mentions = 0;
  bool escapes = false;
  for_each_expr(program, program.kernel.body, [&](Expr& expr, Use) {
    if (is_variable(expr, row.name)) ++mentions;
    if (row_of(program, expr) == &row) indices.push_back(&expr.operands[1]);
    // A pointer to one slot reaches its neighbours.
    if (expr.kind == Expr::Kind::kAddress && row_of(program, expr.operands[0]) == &row) escapes = true;
  });
  for_each_stmt(program.kernel.body, [&](const Stmt& stmt) {
    const auto* intrinsic = std::get_if<Intrinsic>(&stmt.node);
    for (const Expr* place : memory_operands_of(stmt)) {
      escapes |=
          row_of(program, *place) == &row && !intrinsic->row->parameter(place - intrinsic->operands.data()).is_typed;
    }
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
