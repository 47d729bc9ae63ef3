#include <algorithm>

#include "corpus/reduce/passes.h"
#include "corpus/reduce/plain_values.h"
#include "corpus/reduce/rows.h"
#include "generator/edit/locals.h"
#include "generator/edit/positions.h"
#include "generator/edit/queries.h"
#include "generator/ir/build.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

// Only the kernel sees inputs, so a device function gets one through a new parameter. Other callers pass 1.
Expr input_for(Program& program, Function& function, Scalar type) {
  Expr input = fresh_input(program, type);
  if (&function == &program.kernel) return input;
  Expr parameter = new_local(program, function, {type});
  function.parameters.push_back(function.locals.back());
  function.locals.pop_back();
  for_each_function(program, [&](Function& caller) {
    const Expr argument = &caller == &program.kernel ? input : &caller == &function ? parameter : constant_one(type);
    rewrite_exprs(program, caller.body, [&](Expr& expr) {
      if (expr.is_call() && expr.name == function.name) expr.operands.push_back(argument);
    });
  });
  return parameter;
}

// `places` hold equal expressions. They are marked first, because a new argument can move them.
void replace(Program& program, Function& function, const std::vector<Expr*>& places) {
  const Scalar type = places.front()->type.scalar;
  const Expr mark = variable({.name = "", .type = {type}});
  for (Expr* place : places) *place = mark;
  const Expr input = input_for(program, function, type);
  rewrite_exprs(program, function.body, [&](Expr& expr) {
    if (is_variable(expr, mark.name)) expr = input;
  });
}

std::vector<Expr*> replaceable_in(const Program& program, Function& function) {
  std::vector<Expr*> exprs;
  for (const Value& value : scalars_among(values_in(program, function))) {
    // A parameter is no smaller than a leaf.
    if (value.expr->operands.empty() && &function != &program.kernel) continue;
    if (!value.bounds_loop) exprs.push_back(value.expr);
  }
  return exprs;
}

bool replace_in(Program& program, Function& function, Sites& sites) {
  const std::vector<Expr*> exprs = replaceable_in(program, function);
  for (Expr* expr : exprs) {
    std::vector<Expr*> equal;
    std::ranges::copy_if(exprs, std::back_inserter(equal), [&](const Expr* other) { return *other == *expr; });
    // An input that is used once gains nothing.
    if ((equal.size() > 1 || !is_input(program, *expr)) && sites.next_is_chosen()) {
      replace(program, function, {expr});
      return true;
    }
    if (equal.size() > 1 && equal.front() == expr && !is_input(program, *expr) && sites.next_is_chosen()) {
      replace(program, function, equal);
      return true;
    }
  }
  return false;
}

}  // namespace

// Cuts off all that feeds an assignment, or an intrinsic's results.
void assign_inputs(Program& program, Sites& sites) {
  for (const Position& position : positions_in(program)) {
    if (const auto* intrinsic = std::get_if<Intrinsic>(&position.stmt().node);
        intrinsic != nullptr && position.function == &program.kernel && !intrinsic->results.empty() &&
        sites.next_is_chosen()) {
      Block assignments;
      for (const Expr& result : intrinsic->results)
        assignments.push_back({Assign{result, fresh_input(program, result.type.scalar)}});
      return replace_statement(position, std::move(assignments));
    }
    auto* assign = std::get_if<Assign>(&position.stmt().node);
    if (assign == nullptr || !assign->value.type.is_scalar() || assign->value.operands.empty()) continue;
    if (!is_input(program, assign->value) && sites.next_is_chosen()) {
      return replace(program, *position.function, {&assign->value});
    }
  }
}

// Replaces a value, or all its occurrences alike, by a fresh input: among thousands of boundary-rich rows, some usually
// have what the failure needs. This also frees constants, and splits an input that is used twice.
void replace_by_inputs(Program& program, Sites& sites) {
  bool done = false;
  for_each_function(program, [&](Function& function) { done = done || replace_in(program, function, sites); });
}

}  // namespace warpdiff
