#pragma once

#include "generator/ir/program.h"

namespace warpdiff {

// Outputs hold integers. This gives f32 or f64 for an element in which the kernel stores nothing but the bits of such
// a number, likewise a signed type, and otherwise the output's own type. `index` counts through the whole buffer.
Scalar meaning_of(const Program& program, const Variable& output, size_t index);

}  // namespace warpdiff
