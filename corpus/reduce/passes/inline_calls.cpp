#include "corpus/reduce/passes.h"
#include "generator/edit/inlining.h"
#include "generator/edit/positions.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

// The first direct call of `callee` in `caller`.
std::optional<CallSite> find_call(const Program& program, Function& caller, const std::string& callee) {
  const auto is_wanted = [&](const Expr& expr) { return expr.kind == Expr::Kind::kCall && expr.name == callee; };
  for (const Position& position : positions_in(caller)) {
    auto* evaluate = std::get_if<Evaluate>(&position.stmt().node);
    if (evaluate != nullptr && is_wanted(evaluate->call)) return CallSite{position, &evaluate->call};
    for (const Value& value : values_at(program, position)) {
      if (is_wanted(*value.expr)) return CallSite{position, value.expr};
    }
  }
  return std::nullopt;
}

}  // namespace

// Inlines every direct call of a function that is not recursive.
void inline_calls(Program& program, Sites& sites) {
  for (Function& callee : program.functions) {
    if (find_call(program, callee, callee.name) || !sites.next_is_chosen()) continue;
    return for_each_function(program, [&](Function& caller) {
      while (const auto site = find_call(program, caller, callee.name)) inline_call(program, *site);
    });
  }
}

}  // namespace warpdiff
