#pragma once

#include "generator/ir/expr.h"
#include "generator/rng.h"

namespace warpdiff {

// An expression made from `value` that always lies in the operand's domain. The guard's form varies, because it
// changes what the optimiser sees, and is left out where `value` is known to fit. A literal operand gets a constant.
Expr guarded(Expr value, const Operand& operand, Rng& rng);

// A constant in the operand's domain, most often a boundary value.
Expr constant_for(const Operand& operand, Rng& rng);

}  // namespace warpdiff
