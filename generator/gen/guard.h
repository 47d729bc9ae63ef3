#pragma once

#include "generator/ir/expr.h"
#include "generator/rng.h"

namespace warpdiff {

// An expression made from `value` that always lies in the operand's domain. The guard's form varies, because it
// changes what the optimiser sees, and is left out where `value` is known to fit. A literal operand gets a constant.
// Forms that need a feature beyond the operand's own, such as a remainder, are used only if it is `allowed`.
Expr guarded(Expr value, const Operand& operand, Rng& rng, const FeatureSet& allowed = {});

// A constant in the operand's domain, most often a boundary value.
Expr constant_for(const Operand& operand, Rng& rng);

}  // namespace warpdiff
