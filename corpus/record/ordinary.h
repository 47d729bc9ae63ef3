#pragma once

#include "generator/ir/program.h"

namespace warpdiff {

// False for NaN, infinity, -0, a float of extreme size, and an integer at a limit of its width.
bool is_ordinary(Scalar type, Word bits);

// Of an integer: whether a reader can compute with it in the head.
bool is_near_zero(Scalar type, Word bits);

// Whether all its inputs are, and all floats in its code and its right answer.
bool has_ordinary_values(const Program& program);

}  // namespace warpdiff
