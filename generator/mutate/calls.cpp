// Mutators that move code into and out of functions.
#include "generator/edit/inlining.h"
#include "generator/mutate/mutators.h"

namespace warpdiff::mutation {
namespace {

using enum Inlining;

bool calls_itself(const Function& function) {
  return std::ranges::any_of(function.body, [&](const Stmt& stmt) {
    return any_expr(stmt, [&](const Expr& expr) {
      return expr.is_call() && (expr.name == function.name || expr.other_name == function.name);
    });
  });
}

// The tree's leaves become parameters.
void parameterise(MutationContext& mutation, Expr& expr, Function& callee, std::vector<Expr>& arguments) {
  if (expr.kind == Expr::Kind::kConstant || expr.kind == Expr::Kind::kBuiltin) return;
  if (is_application(expr)) {
    for (Expr& operand : expr.operands) parameterise(mutation, operand, callee, arguments);
    return;
  }
  const size_t position = std::ranges::find(arguments, expr) - arguments.begin();
  if (position == arguments.size()) {
    arguments.push_back(expr);
    callee.parameters.push_back({.name = mutation.context.new_name('a'), .type = expr.type});
  }
  expr = variable(callee.parameters[position]);
}

// A direct call that the statement is sure to make, once.
Expr* certain_call(Expr& expr) {
  if (expr.kind == Expr::Kind::kCall) return &expr;
  if (!is_application(expr)) return nullptr;
  for (Expr& operand : expr.operands) {
    if (Expr* call = certain_call(operand)) return call;
  }
  return nullptr;
}

}  // namespace

bool change_inlining(MutationContext& mutation, const ProgramPoint& position) {
  Function& function = *position.function;
  if (mutation.is_kernel(position) || function.is_child) return false;
  const Inlining inlining = mutation.rng().pick({kDefault, kInline, kForced, kNever, kNever});
  if (inlining == kForced && calls_itself(function)) return false;
  return std::exchange(function.inlining, inlining) != inlining;
}

bool wrap_in_call(MutationContext& mutation, const ProgramPoint& position) {
  if (!mutation.allows(Feature::kFunctions)) return false;
  std::vector<FreeOperand> sites = mutation.sites_at(position);
  std::erase_if(sites, [](const FreeOperand& site) {
    return !is_application(*site.expr) || count_operations(*site.expr) == 0 ||
           site.wanted.domain.kind != Domain::Kind::kAny;
  });
  if (sites.empty()) return false;
  Expr& tree = *mutation.rng().pick(sites).expr;
  Function callee = {.name = mutation.context.new_name('f'),
                     .result = tree.type,
                     .inlining = mutation.rng().pick({kDefault, kInline, kForced, kNever, kNever, kNever})};
  std::vector<Expr> arguments;
  parameterise(mutation, tree, callee, arguments);
  callee.body.push_back({Return{std::move(tree)}});
  tree = call(callee, std::move(arguments));
  mutation.program.functions.insert(mutation.program.functions.begin(), std::move(callee));
  return true;
}

bool inline_call(MutationContext& mutation, const ProgramPoint& position) {
  Stmt& stmt = position.stmt();
  Expr* call = nullptr;
  if (auto* assign = std::get_if<Assign>(&stmt.node)) call = certain_call(assign->value);
  if (auto* evaluate = std::get_if<Evaluate>(&stmt.node)) call = certain_call(evaluate->call);
  if (call == nullptr) return false;
  const Function& callee = *find_named(mutation.program.functions, call->name);
  const bool takes_reference = std::ranges::count(callee.parameters, Storage::kReference, &Variable::storage) > 0;
  if (takes_reference || calls_itself(callee) || (returns_early(callee) && !mutation.allows(Feature::kGoto))) {
    return false;
  }
  warpdiff::inline_call(mutation.program, {position, call});
  return true;
}

}  // namespace warpdiff::mutation
