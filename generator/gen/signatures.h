#pragma once

#include "generator/gen/context.h"

// The contract between a device function and its callers.
namespace warpdiff::gen {

// An unnamed function that can be called from here. Its first parameter is a scalar that it may overwrite.
Callee draw_signature(Context& context);
// The same, but it returns the type of its first parameter, and its last is an i32 below `levels`.
Callee recursive_signature(Context& context, int levels);

// A scalar that the function's rules may read and overwrite.
void add_scalar_parameter(Context& context, Callee& callee, Scalar type);
// One that rules do not see, and that arguments_for leaves out. These come last.
Expr add_private_parameter(Context& context, Callee& callee, Variable declared);

bool has_arguments_for(const Context& context, const Callee& callee);
std::vector<Expr> arguments_for(Context& context, const Callee& callee);

}  // namespace warpdiff::gen
