
#include "corpus/reduce/passes.h"
#include "corpus/reduce/rows.h"
#include "generator/ir/build.h"

namespace warpdiff {
namespace {

constexpr int kDeepest = 3;

void add_descendants(const Program& program, const Expr& expr, int depth, std::vector<const Expr*>& descendants) {
  if (depth == 0 || is_input(program, expr)) return;
  for (const Expr& operand : expr.operands) {
    descendants.push_back(&operand);
    add_descendants(program, operand, depth - 1, descendants);
  }
}

bool can_replace(const Expr& descendant, const Type& type) {
  if (type.is_scalar()) return descendant.type.is_scalar() && descendant.kind != Expr::Kind::kConstant;
  return descendant.type == type ||
         (type.is_pointer() && descendant.type.is_pointer() && descendant.type.element() == type.element());
}

}  // namespace

// Replaces a value by an operand, argument or index from inside it, converted if need be. That merges conversions too.
void replace_by_operands(Program& program, Sites& sites) {
  for (const Value& value : values_in(program)) {
    Expr& expr = *value.expr;
    std::vector<const Expr*> descendants;
    add_descendants(program, expr, kDeepest, descendants);
    for (const Expr* descendant : descendants) {
      if (!can_replace(*descendant, expr.type) || !sites.next_is_chosen()) continue;
      expr = expr.type.is_scalar() ? convert(*descendant, expr.type.scalar) : Expr(*descendant);
      return;
    }
  }
}

}  // namespace warpdiff
