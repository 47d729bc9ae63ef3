#include "generator/edit/inlining.h"

#include <map>
#include <set>

#include "generator/edit/locals.h"
#include "generator/edit/names.h"
#include "generator/edit/queries.h"
#include "generator/ir/build.h"

namespace warpdiff {
namespace {

// Labels for inlined code, apart from those that its new function has.
class NewLabels {
 public:
  explicit NewLabels(const Function& function) {
    for_each_stmt(function.body, [&](const Stmt& stmt) {
      if (const std::string* label = declared_label(stmt)) taken_.insert(*label);
    });
  }

  const std::string& instead_of(const std::string& old) {
    std::string& label = labels_[old];
    for (size_t number = 0; label.empty(); ++number) {
      const std::string name = "l" + std::to_string(number);
      if (taken_.insert(name).second) label = name;
    }
    return label;
  }

 private:
  std::set<std::string> taken_;
  std::map<std::string, std::string> labels_;
};

// Each return assigns `result`, and leaves a scope around the body unless it comes last anyway.
void replace_returns(Function& callee, const std::optional<Expr>& result, const std::string& label) {
  const std::vector<Position> positions = positions_in(callee);
  const bool needs_scope = returns_early(callee);
  // Backwards, so that an edit moves only what has been dealt with.
  for (size_t number = positions.size(); number-- > 0;) {
    const Position& position = positions[number];
    const auto* exit = std::get_if<Return>(&position.stmt().node);
    if (exit == nullptr) continue;
    Block replacement;
    if (result && exit->value) replacement.push_back({Assign{*result, *exit->value}});
    if (position.block != &callee.body || number + 1 != positions.size()) {
      replacement.push_back({Jump{Jump::Kind::kBreak, label}});
    }
    replace_statement(position, std::move(replacement));
  }
  if (needs_scope) callee.body = {{Scope{.label = label, .body = callee.body}}};
}

// Moves the callee's variables into the caller, and gives the assignments that pass the arguments.
Block adopt_variables(const Program& program, Function& caller, Function& callee, const std::vector<Expr>& arguments) {
  std::map<std::string, Expr> places;
  Block passing;
  for (size_t position = 0; position < callee.parameters.size(); ++position) {
    const Variable& parameter = callee.parameters[position];
    const bool is_reference = parameter.storage == Storage::kReference;
    places[parameter.name] = is_reference ? arguments[position] : new_local(program, caller, parameter.type);
    if (!is_reference) passing.push_back({Assign{places[parameter.name], arguments[position]}});
  }
  for (const Variable& local : callee.locals) {
    places[local.name] = new_local(program, caller, local.type);
    caller.locals.back().is_volatile = local.is_volatile;
    caller.locals.back().alignment = local.alignment;
  }
  rewrite_exprs(program, callee.body, [&](Expr& expr) {
    if (expr.kind == Expr::Kind::kVariable && places.contains(expr.name)) expr = places[expr.name];
  });
  for_each_stmt(callee.body, [&](Stmt& stmt) {
    if (auto* loop = std::get_if<Loop>(&stmt.node)) loop->counter = places[loop->counter].name;
  });
  return passing;
}

}  // namespace

void inline_call(const Program& program, const CallSite& site) {
  Function callee = *find_named(program.functions, site.call->name);
  Function& caller = *site.position.function;
  Block code = adopt_variables(program, caller, callee, site.call->operands);
  NewLabels labels(caller);
  for_each_label(callee.body, [&](std::string& label) { label = labels.instead_of(label); });

  const auto* evaluate = std::get_if<Evaluate>(&site.position.stmt().node);
  const bool is_whole_statement = evaluate != nullptr && &evaluate->call == site.call;
  std::optional<Expr> result;
  if (callee.result && !is_whole_statement) result = *site.call = new_local(program, caller, *callee.result);
  replace_returns(callee, result, labels.instead_of(""));

  insert_statements(code, code.size(), std::move(callee.body));
  if (!is_whole_statement) code.push_back(site.position.stmt());
  replace_statement(site.position, std::move(code));
}

bool returns_early(const Function& function) {
  return std::ranges::any_of(function.body, [&](const Stmt& stmt) {
    return !(&stmt == &function.body.back() && is<Return>(stmt)) && any_stmt(stmt, is<Return>);
  });
}

}  // namespace warpdiff
