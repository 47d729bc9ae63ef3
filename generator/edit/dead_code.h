#pragma once

#include "generator/ir/program.h"

namespace warpdiff {

// Removes the statements that cannot reach an output, with the functions, parameters and results that only they use.
// The outputs stay as they are. Says whether it changed anything.
bool sweep_statements(Program& program);

// That, and then sweep_declarations(). Every output slot that is written keeps its value, though it may move.
void sweep_dead_code(Program& program);

}  // namespace warpdiff
