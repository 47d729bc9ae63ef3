// Mutators that move code into and out of functions.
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
  if (is_thread_row(expr)) {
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
  if (!is_thread_row(expr)) return nullptr;
  for (Expr& operand : expr.operands) {
    if (Expr* call = certain_call(operand)) return call;
  }
  return nullptr;
}

// Each return sets `result` and leaves the scope of that label.
void replace_returns(Block& block, const std::optional<Expr>& result, const std::string& label) {
  Block rewritten;
  for (Stmt& stmt : block) {
    for_each_body(stmt, [&](Block& body) { replace_returns(body, result, label); });
    if (auto* exit = std::get_if<Return>(&stmt.node)) {
      if (result) rewritten.push_back({Assign{*result, *std::move(exit->value)}});
      stmt.node = Jump{Jump::Kind::kBreak, label};
    }
    rewritten.push_back(std::move(stmt));
  }
  block = std::move(rewritten);
}

bool returns_early(const Function& function) {
  return std::ranges::any_of(function.body, [&](const Stmt& stmt) {
    return !(&stmt == &function.body.back() && is<Return>(stmt)) && any_stmt(stmt, is<Return>);
  });
}

// The callee's code in the caller's names, after assignments that pass the arguments.
Block inlined(MutationContext& mutation, Function& caller, Function callee, const Expr& call,
              const std::optional<Expr>& result) {
  std::map<std::string, std::string> names;
  const auto adopt = [&](Variable own) {
    own.name = names[own.name] = mutation.context.new_name('v');
    return variable(caller.locals.emplace_back(std::move(own)));
  };
  Block code;
  for (size_t position = 0; position < callee.parameters.size(); ++position) {
    code.push_back({Assign{adopt(callee.parameters[position]), call.operands[position]}});
  }
  std::ranges::for_each(callee.locals, adopt);
  for_each_name(callee.body, [&](std::string& name) {
    if (names.contains(name)) name = names[name];
  });
  names.clear();
  for_each_label(callee.body, [&](std::string& label) {
    label = names.try_emplace(label, mutation.context.new_name('L')).first->second;
  });

  const bool needs_scope = returns_early(callee);
  const std::string label = mutation.context.new_name('L');
  replace_returns(callee.body, result, label);
  if (!callee.body.empty() && is<Jump>(callee.body.back())) callee.body.pop_back();
  if (needs_scope) callee.body = {{Scope{.label = label, .body = callee.body}}};
  std::ranges::move(callee.body, std::back_inserter(code));
  return code;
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
    return !is_thread_row(*site.expr) || count_operations(*site.expr) == 0 ||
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
  std::optional<Expr> result;
  if (is<Assign>(stmt)) result = mutation.new_local(*position.function, call->type);
  Block code = inlined(mutation, *position.function, callee, *call, result);
  if (result) {
    *call = *result;
    code.push_back(std::move(stmt));
  }
  replace(position, std::move(code));
  return true;
}

}  // namespace warpdiff::mutation
