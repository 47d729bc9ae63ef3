#pragma once

#include "generator/ir/program.h"

namespace warpdiff {

// Removes the functions, parameters, results, variables, records and row slots that nothing uses.
void sweep_declarations(Program& program);

// Two steps of that which can leave more code dead. Each says whether it changed anything.
bool remove_uncalled_functions(Program& program);
bool trim_signatures(Program& program);

}  // namespace warpdiff
