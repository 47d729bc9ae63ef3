#include "generator/gen/aim_inputs.h"

#include <algorithm>
#include <set>

#include "generator/ir/boundary.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

bool chooses_by_operands(const Op& op) {
  return op.result == Scalar::kBool || op.family() == "min" || op.family() == "max" ||
         op.family().starts_with("ptx_set");
}

bool is_met_anyway(Word value, Scalar type) {
  constexpr int64_t kLargestSmall = 40;
  const int64_t number = to_integer(value, type);
  return std::ranges::count(boundary_values(type), value) > 0 ||
         (!is_float(type) && number >= -kLargestSmall && number <= kLargestSmall);
}

std::set<std::pair<Scalar, Word>> thresholds_in(const Program& program) {
  std::set<std::pair<Scalar, Word>> thresholds;
  for_each_function(program, [&](const Function& function) {
    for_each_expr(program, function.body, [&](const Expr& expr, Use) {
      if (expr.kind != Expr::Kind::kApply || !chooses_by_operands(*expr.op)) return;
      for (const Expr& operand : expr.operands) {
        if (operand.kind == Expr::Kind::kConstant) thresholds.emplace(operand.type.scalar, operand.bits);
      }
    });
    for_each_stmt(function.body, [&](const Stmt& stmt) {
      const auto* selection = std::get_if<Switch>(&stmt.node);
      if (selection == nullptr) return;
      for (const SwitchCase& arm : selection->cases)
        thresholds.emplace(selection->value.type.scalar, arm.value.value_or(0));
    });
  });
  return thresholds;
}

}  // namespace

void aim_inputs(Program& program) {
  for (const auto& [type, value] : thresholds_in(program)) {
    if (is_met_anyway(value, type)) continue;
    for (Variable& row : program.globals) {
      const Scalar own = row.type.scalar;
      const bool is_alike = bits_of(own) == bits_of(type) && is_float(own) == is_float(type);
      if (row.storage == Storage::kRow && row.is_const && row.fill.seed && row.type.record.empty() && is_alike)
        row.fill.near.push_back(value);
    }
  }
}

}  // namespace warpdiff
