#include "generator/ir/purity.h"

#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

bool is_own_local(const Program& program, const Function& function, const Expr& place) {
  const Expr* root = root_variable(place);
  const Variable* declared = root != nullptr ? find_variable(program, function, root->name) : nullptr;
  return declared != nullptr && declared->storage == Storage::kLocal;
}

}  // namespace

bool is_pure(const Program& program, const Function& function, const std::vector<bool>& earlier) {
  const auto calls_impure = [&](const std::string& name) {
    if (name == function.name) return false;
    const Function* callee = find_named(program.functions, name);
    const size_t position = callee != nullptr ? callee - program.functions.data() : earlier.size();
    return position >= earlier.size() || !earlier[position];
  };
  bool pure = true;
  for_each_stmt(function.body, [&](const Stmt& stmt) {
    pure = pure && !effects_of(stmt).any();
    for (const Expr* place : results_of(stmt)) pure = pure && is_own_local(program, function, *place);
  });
  if (!pure) return false;
  for_each_expr(program, function.body, [&](const Expr& expr, Use) {
    if (expr.is_call() && calls_impure(expr.name)) pure = false;
    if (expr.kind == Expr::Kind::kCallEither && calls_impure(expr.other_name)) pure = false;
  });
  return pure;
}

std::vector<bool> pure_functions(const Program& program) {
  std::vector<bool> answers;
  for (const Function& function : program.functions) answers.push_back(is_pure(program, function, answers));
  return answers;
}

bool is_pure(const Program& program, const Function& function) {
  return is_pure(program, function, pure_functions(program));
}

}  // namespace warpdiff
