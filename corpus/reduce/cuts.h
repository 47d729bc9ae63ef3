#pragma once

#include "generator/edit/positions.h"

// Edits that take away a large part of a kernel at once.
namespace warpdiff {

// Ends the kernel before that statement of its own block. The variables that crossed the cut become outputs.
void keep_start(Program& program, size_t index);
// Gives the variables that cross there new inputs, which leaves most of what came before dead.
void keep_end(Program& program, size_t index);

size_t count_output_stores(const Program& program);
// Erases those stores to outputs, counted in source order, for which `is_unwanted` holds.
void erase_output_stores(Program& program, const std::function<bool(size_t)>& is_unwanted);

}  // namespace warpdiff
