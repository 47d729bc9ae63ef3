#pragma once

#include "generator/gen/context.h"

// The simplest statements, with nothing mixed in: they leave bare phi nodes and predicates in a loop.
namespace warpdiff::gen {

// A copy, a table entry, a test or one operation, into the variable that it returns.
Expr assign_plainly(Context& context);
// Of `value` and another. More often true than false.
Expr plain_comparison(Context& context, const Expr& value);

}  // namespace warpdiff::gen
