#pragma once

#include "generator/ir/program.h"

namespace warpdiff {

// Launched in another shape, on the rows from `first_row` on. It may no longer be valid or defined.
Program window_of(const Program& program, uint32_t first_row, Shape shape);

// Lists the values of each seeded input that has at most so many. The launch stays the same to the byte.
void write_out_fills(Program& program, size_t most_values);

}  // namespace warpdiff
