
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

Expr replacement_of(const Expr& expr, const Expr& descendant) {
  return expr.type.is_scalar() ? convert(descendant, expr.type.scalar) : descendant;
}

// Nothing unless `value` is the first of several.
std::vector<Expr*> occurrences_of(const Value& value, const std::vector<Value>& values) {
  std::vector<Expr*> equal;
  for (const Value& other : values) {
    if (other.position.function == value.position.function && *other.expr == *value.expr) equal.push_back(other.expr);
  }
  if (equal.size() == 1 || equal.front() != value.expr) equal.clear();
  return equal;
}

}  // namespace

// Replaces a value by an operand, argument or index from inside it, converted if need be. That merges conversions too.
// A repeated value is also replaced everywhere at once, as the index of a store and of its load must be.
void replace_by_operands(Program& program, Sites& sites) {
  const std::vector<Value> values = values_in(program);
  for (const Value& value : values) {
    std::vector<const Expr*> descendants;
    add_descendants(program, *value.expr, kDeepest, descendants);
    if (descendants.empty()) continue;
    for (const std::vector<Expr*>& places : {std::vector{value.expr}, occurrences_of(value, values)}) {
      for (const Expr* descendant : descendants) {
        if (places.empty() || !can_replace(*descendant, value.expr->type) || !sites.next_is_chosen()) continue;
        const Expr replacement = replacement_of(*value.expr, *descendant);
        for (Expr* place : places) *place = replacement;
        return;
      }
    }
  }
}

}  // namespace warpdiff
