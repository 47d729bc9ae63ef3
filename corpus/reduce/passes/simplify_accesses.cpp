
#include "corpus/reduce/passes.h"
#include "generator/edit/queries.h"
#include "generator/ir/build.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

// (&place)[0] is the place, and (&array[i])[j] is taken for array[j].
Expr without_pointer(const Expr& access) {
  const Expr& place = access.operands[0].operands[0];
  const Expr& index = access.operands[1];
  const bool is_first = index.kind == Expr::Kind::kConstant && index.bits == 0;
  return is_first || place.kind != Expr::Kind::kIndex ? place : element(place.operands[0], index);
}

Expr as_direct_call(Expr call, const std::string& callee) {
  call.kind = Expr::Kind::kCall;
  call.name = callee;
  call.other_name.clear();
  call.operands.erase(call.operands.begin());
  return call;
}

std::optional<Expr> chosen_form(Program& program, const Expr& expr, Sites& sites) {
  if (expr.kind == Expr::Kind::kIndex && expr.operands[0].kind == Expr::Kind::kAddress) {
    if (sites.next_is_chosen()) return without_pointer(expr);
  } else if (expr.kind == Expr::Kind::kCallEither) {
    if (sites.next_is_chosen()) return as_direct_call(expr, expr.name);
    if (sites.next_is_chosen()) return as_direct_call(expr, expr.other_name);
    // The pointer may matter only because it keeps the call a call.
    for (Function& callee : program.functions) {
      if ((callee.name != expr.name && callee.name != expr.other_name) || !sites.next_is_chosen()) continue;
      callee.inlining = Inlining::kNever;
      return as_direct_call(expr, callee.name);
    }
  }
  return std::nullopt;
}

}  // namespace

// Reaches a place or a function by its name rather than through a pointer.
void simplify_accesses(Program& program, Sites& sites) {
  for_each_function(program, [&](Function& function) {
    rewrite_exprs(program, function.body, [&](Expr& expr) {
      if (std::optional<Expr> direct = chosen_form(program, expr, sites)) expr = std::move(*direct);
    });
  });
}

}  // namespace warpdiff
