#pragma once

#include <map>
#include <set>

#include "generator/ir/program.h"

namespace warpdiff {

// Which variables each pointer and reference of a valid program may lead to, whatever the order of its statements.
class PointsTo {
 public:
  using Variables = std::set<const Variable*>;

  explicit PointsTo(const Program& program);

  // The variables that the place may be part of.
  [[nodiscard]] Variables holders_of(const Function& function, const Expr& place) const;

 private:
  [[nodiscard]] Variables targets_of(const Function& function, const Expr& pointer) const;
  void add(Variables& targets, const Variables& more);
  void follow_call(const Function& caller, const Expr& call);
  void follow(const Function& function);

  const Program& program_;
  std::map<const Variable*, Variables> targets_;
  std::map<std::string, Variables> results_;
  bool grew_ = false;
};

// visit(callee, arguments) for each function that the call may reach.
template <typename Visit>
void for_each_callee(const Program& program, const Expr& call, Visit&& visit) {
  const bool has_two = call.kind == Expr::Kind::kCallEither;
  const std::span<const Expr> arguments = std::span(call.operands).subspan(has_two ? 1 : 0);
  visit(*find_named(program.functions, call.name), arguments);
  if (has_two) visit(*find_named(program.functions, call.other_name), arguments);
}

}  // namespace warpdiff
