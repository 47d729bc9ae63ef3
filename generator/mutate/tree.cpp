#include "generator/mutate/tree.h"

#include "generator/gen/known_range.h"
#include "generator/ir/build.h"
#include "generator/ir/layout.h"

namespace warpdiff::mutation {

bool is_common_memory(const Variable& global) {
  return is_shared(global.storage) || global.storage == Storage::kDevice ||
         (global.storage == Storage::kBuffer && !global.is_const);
}

bool is_cast(const Expr& expr) { return expr.op != nullptr && expr.op->name.starts_with("cvt."); }

void drop_idle_casts(Stmt& stmt) {
  const auto is_between_integers = [](const Expr& expr) {
    return is_cast(expr) && is_integer(expr.type.scalar) && is_integer(expr.operands[0].type.scalar);
  };
  for_each_own_node(stmt, [&](Expr& expr) {
    while (is_between_integers(expr) && is_between_integers(expr.operands[0])) {
      Expr& middle = expr.operands[0];
      const bool keeps_value = full_range(middle.operands[0].type.scalar).within(full_range(middle.type.scalar));
      if (!keeps_value && bits_of(middle.type.scalar) < bits_of(expr.type.scalar)) return;
      expr = convert(std::move(middle.operands[0]), expr.type.scalar);
    }
  });
}

int count_operations(const Expr& expr) {
  int count = 0;
  for_each_node(expr, [&](const Expr& node) {
    if ((node.op != nullptr && !is_cast(node)) || node.is_call() || node.kind == Expr::Kind::kChoose) ++count;
  });
  return count;
}

int count_own_operations(const Stmt& stmt) {
  int count = 0;
  for_each_operand(stmt, [&](const Expr& operand, Use) { count += count_operations(operand); });
  return count;
}

int count_operations(const Program& program) {
  int count = 0;
  for_each_function(program, [&](const Function& function) {
    for_each_stmt(function.body, [&](const Stmt& stmt) { count += count_own_operations(stmt); });
  });
  return count;
}

}  // namespace warpdiff::mutation
