#pragma once

#include <span>

#include "generator/ir/scalar.h"
#include "generator/rng.h"

namespace warpdiff {

// The values at which folds and instructions go wrong: zero, ones, sign bits, limits of narrower types, and for floats
// both zeros, subnormals, ties, infinities and NaN.
std::span<const Word> boundary_values(Scalar type);

// A boundary value, a neighbour of one, a mix of boundary bytes or halves, a small number or random bits.
Word boundary_rich(Scalar type, Rng& rng);

}  // namespace warpdiff
