#pragma once

#include <functional>

#include "generator/gen/context.h"

namespace warpdiff::gen {

// Names the function and gives it the body that `fill` adds. Rules call it only if it is put among the callees.
void define_function(Context& context, Callee& callee, const std::function<void()>& fill);
// Ends a body: passes what the function has computed to its result, or else through a parameter.
void finish_function(Context& context);

// Now and then, a call of an existing pure function that gives a scalar.
std::optional<Expr> maybe_pure_call(Context& context);

// What a Return in the current function gives.
std::optional<Expr> result_value(Context& context);

// The convergence at the start of the kernel.
Convergence whole_block_convergence(const Shape& shape);

// Adds about `count` statements at the top level of a function. With returns, the later ones may leave it divergently.
void add_function_body(Context& context, int count);

}  // namespace warpdiff::gen
