#pragma once

#include "generator/edit/positions.h"

namespace warpdiff {

struct CallSite {
  Position position;
  Expr* call;  // A direct call among the statement's own expressions.
};

// Puts the callee's code before the statement that holds the call. That keeps the meaning if the statement is sure to
// make the call just once, and the callee changes no index in the arguments of its references.
void inline_call(const Program& program, const CallSite& site);

// Whether its inlined code needs a scope to break out of.
bool returns_early(const Function& function);

}  // namespace warpdiff
