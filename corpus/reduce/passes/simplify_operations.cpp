#include <algorithm>

#include "corpus/reduce/anatomy.h"
#include "corpus/reduce/passes.h"
#include "generator/ir/build.h"

namespace warpdiff {
namespace {

bool has_same_signature(const Op& left, const Op& right) {
  return left.result == right.result &&
         std::ranges::equal(left.operands, right.operands, {}, &Operand::type, &Operand::type);
}

// The common operations, and the one that `op` is a variant of, as add_nsw is of add.
std::vector<const Op*> plainer_than(const Op& op) {
  std::vector<std::string_view> families(kPlainFamilies.begin(), kPlainFamilies.end());
  families.push_back(op.family().substr(0, op.family().rfind('_')));
  std::vector<const Op*> plainer;
  for (const std::string_view family : families) {
    const Op* other = find_op(std::string(family) + "." + std::string(info(op.operands[0].type).name));
    if (other != nullptr && other != &op && has_same_signature(*other, op)) plainer.push_back(other);
  }
  return plainer;
}

// A consumer that matters only for keeping two values alive.
bool add_two_operands(Expr& expr, Sites& sites) {
  const Scalar type = expr.type.scalar;
  for (size_t first = 0; first < expr.operands.size(); ++first) {
    for (size_t second = first + 1; second < expr.operands.size(); ++second) {
      if (!sites.next_is_chosen()) continue;
      const Scalar common = type == Scalar::kBool ? Scalar::kU32 : type;
      expr =
          convert(binary("add", convert(expr.operands[first], common), convert(expr.operands[second], common)), type);
      return true;
    }
  }
  return false;
}

bool simplify(Expr& expr, Sites& sites) {
  for (const Op* plainer : plainer_than(*expr.op)) {
    if (!sites.next_is_chosen()) continue;
    expr.op = plainer;
    return true;
  }
  if (expr.operands.size() >= 2 && expr.operands[0].type == expr.operands[1].type && sites.next_is_chosen()) {
    std::swap(expr.operands[0], expr.operands[1]);
    return true;
  }
  return false;
}

}  // namespace

// Replaces an operation by a plainer one, or swaps its operands into their usual order.
void simplify_operations(Program& program, Sites& sites) {
  for (const Value& value : scalars_among(values_in(program))) {
    Expr& expr = *value.expr;
    const bool is_operation = expr.kind == Expr::Kind::kApply && !expr.operands.empty();
    if (is_operation && simplify(expr, sites)) return;
    if ((is_operation || expr.kind == Expr::Kind::kChoose) && add_two_operands(expr, sites)) return;
    if (expr.kind == Expr::Kind::kBuiltin && expr != builtin(Builtin::kThread) && sites.next_is_chosen()) {
      expr = builtin(Builtin::kThread);
      return;
    }
  }
}

}  // namespace warpdiff
