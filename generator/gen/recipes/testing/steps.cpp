#include "generator/gen/recipes/testing/steps.h"

#include <algorithm>

#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

void add_steps(const Program& program, const Function& function, const Block& block, std::vector<const Stmt*> around,
               std::vector<Step>& steps) {
  for (const Stmt& stmt : block) {
    const Step step = {program, function, stmt, around};
    const auto enter_callees = [&](bool children) {
      for (const Expr* call : step.all(&Expr::is_call)) {
        const Function& callee = *find_named(program.functions, call->name);
        if (&callee != &function && callee.is_child == children) add_steps(program, callee, callee.body, {}, steps);
      }
    };
    enter_callees(false);
    steps.push_back(step);
    enter_callees(true);
    around.push_back(&stmt);
    for_each_body(stmt, [&](const Block& body) { add_steps(program, function, body, around, steps); });
    around.pop_back();
  }
}

}  // namespace

bool contains(const Expr& expr, const ExprTest& test) {
  return test(expr) || std::ranges::any_of(expr.operands, [&](const Expr& part) { return contains(part, test); });
}

ExprTest is_family(std::string_view family) {
  return [family](const Expr& expr) { return expr.op != nullptr && expr.op->family() == family; };
}

ExprTest is_builtin(std::string_view prefix) {
  return [prefix](const Expr& expr) { return expr.kind == Expr::Kind::kBuiltin && expr.name.starts_with(prefix); };
}

bool Step::is_under(const ExprTest& in_condition) const {
  return is_in<If>([&](const If& branch) { return contains(branch.condition, in_condition); });
}

bool Step::is_in_loop() const {
  return is_in<Loop>([](const Loop&) { return true; });
}

std::vector<const Expr*> Step::all(const ExprTest& test) const {
  std::vector<const Expr*> found;
  for_each_operand(stmt, [&](const Expr& operand, Use use) {
    for_each_subexpr(program, operand, use, [&](const Expr& expr, Use) {
      if (test(expr)) found.push_back(&expr);
    });
  });
  return found;
}

const Variable* Step::root_of(const Expr& expr) const {
  const Expr* root = expr.is_place() ? root_variable(expr) : nullptr;
  return root != nullptr ? find_variable(program, function, root->name) : nullptr;
}

ExprTest Step::lies_in(Storage storage) const {
  return [this, storage](const Expr& expr) { return root_of(expr) != nullptr && root_of(expr)->storage == storage; };
}

std::vector<Step> steps_of(const Program& program) {
  std::vector<Step> steps;
  add_steps(program, program.kernel, program.kernel.body, {}, steps);
  return steps;
}

}  // namespace warpdiff
