#pragma once

#include "generator/gen/context.h"

namespace warpdiff::gen {

// A rough guess at how many bits of a scalar expression differ between threads. Masks, shifts and comparisons lose
// them, and a program that keeps such values soon computes the same in every thread.
int varied_bits(const Context& context, const Expr& value);

// Whether so few bits leave most of a value of that type the same.
bool is_thin(int varied_bits, Scalar type);

}  // namespace warpdiff::gen
