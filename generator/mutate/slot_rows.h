#pragma once

#include "generator/ir/program.h"

// The rows that new_input() and store_to_new_output() lengthen.
namespace warpdiff::mutation {

// Whether those two functions could have declared it.
bool is_slot_row(const Variable& variable);
// Renames whatever else has a name that they use.
void free_slot_names(Program& program);
// Closes the gaps in those rows. Inputs that move change.
void close_slots(Program& program);

}  // namespace warpdiff::mutation
