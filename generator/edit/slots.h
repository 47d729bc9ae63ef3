#pragma once

#include <vector>

#include "generator/ir/program.h"

// The slots of a kernel's rows.
namespace warpdiff {

// The row of which `expr` is a slot at a constant index, or null.
const Variable* row_of(const Program& program, const Expr& expr);

// The indices with which the kernel names the row's slots, in source order. Empty if it uses the row in any other way.
std::vector<Expr*> slot_indices(Program& program, const Variable& row);

// Numbers the slots in use from 0, in order of appearance, and drops the others.
void renumber_slots(Program& program, Variable& row);

}  // namespace warpdiff
