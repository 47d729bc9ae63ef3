#pragma once

#include "generator/ir/program.h"

namespace warpdiff {

// Removes the statements that cannot reach an output, then the declarations that nothing uses. Every output slot that
// is written keeps its value, though it may move.
void sweep_dead_code(Program& program);

}  // namespace warpdiff
