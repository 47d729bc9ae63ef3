#pragma once

#include <map>

#include "generator/mutate/tree.h"

namespace warpdiff::mutation {

// Removes the functions, variables and records that no code names.
void drop_unnamed(Program& program);

// The slots of the kernel's row, as its constant indices. Empty if it is also used in another way.
std::vector<Expr*> slots_of(Program& program, const Variable& row);
// Closes the gaps in the rows that new_input() and store_to_new_output() lengthen. Inputs that move change.
void close_slots(Program& program);

// Whether those two functions could have declared it.
bool is_slot_row(const Variable& variable);
// Renames whatever else has a name that they use.
void free_slot_names(Program& program);

// Variables and functions, wherever they are declared and used.
void rename(Program& program, const std::function<void(std::string&)>& change);

}  // namespace warpdiff::mutation
