#include "generator/ir/points_to.h"

#include "generator/ir/walk.h"

namespace warpdiff {

PointsTo::PointsTo(const Program& program) : program_(program) {
  do {
    grew_ = false;
    for_each_function(program, [&](const Function& function) { follow(function); });
  } while (grew_);
}

PointsTo::Variables PointsTo::holders_of(const Function& function, const Expr& place) const {
  if (place.kind != Expr::Kind::kVariable) {
    const Expr& whole = place.operands[0];
    return whole.type.is_pointer() ? targets_of(function, whole) : holders_of(function, whole);
  }
  const Variable* named = find_variable(program_, function, place.name);
  if (named->storage != Storage::kReference) return {named};
  const auto bound = targets_.find(named);
  return bound == targets_.end() ? Variables{} : bound->second;
}

PointsTo::Variables PointsTo::targets_of(const Function& function, const Expr& pointer) const {
  if (pointer.kind == Expr::Kind::kAddress) return holders_of(function, pointer.operands[0]);
  Variables found;
  const auto take = [&](const auto& table, const auto& key) {
    if (const auto row = table.find(key); row != table.end()) found.insert(row->second.begin(), row->second.end());
  };
  if (pointer.is_place()) {
    for (const Variable* holder : holders_of(function, pointer)) take(targets_, holder);
  } else if (pointer.is_call()) {
    take(results_, pointer.name);
    take(results_, pointer.other_name);
  } else {
    for (const Expr& operand : pointer.operands) {
      if (operand.type.is_pointer()) found.merge(targets_of(function, operand));
    }
  }
  return found;
}

void PointsTo::add(Variables& targets, const Variables& more) {
  for (const Variable* target : more) grew_ |= targets.insert(target).second;
}

void PointsTo::follow_call(const Function& caller, const Expr& call) {
  for_each_callee(program_, call, [&](const Function& callee, std::span<const Expr> arguments) {
    for (size_t index = 0; index < arguments.size(); ++index) {
      const Variable& parameter = callee.parameters[index];
      if (parameter.storage == Storage::kReference) {
        add(targets_[&parameter], holders_of(caller, arguments[index]));
      } else if (parameter.type.is_pointer()) {
        add(targets_[&parameter], targets_of(caller, arguments[index]));
      }
    }
  });
}

void PointsTo::follow(const Function& function) {
  for_each_stmt(function.body, [&](const Stmt& stmt) {
    const auto* assign = std::get_if<Assign>(&stmt.node);
    if (assign != nullptr && assign->value.type.is_pointer()) {
      for (const Variable* holder : holders_of(function, assign->place)) {
        add(targets_[holder], targets_of(function, assign->value));
      }
    }
    const auto* leave = std::get_if<Return>(&stmt.node);
    if (leave != nullptr && leave->value && leave->value->type.is_pointer()) {
      add(results_[function.name], targets_of(function, *leave->value));
    }
  });
  for_each_expr(program_, function.body, [&](const Expr& expr, Use) {
    if (expr.is_call()) follow_call(function, expr);
  });
}

}  // namespace warpdiff
