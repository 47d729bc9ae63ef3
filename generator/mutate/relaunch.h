#pragma once

#include "generator/ir/program.h"
#include "generator/rng.h"

namespace warpdiff::mutation {

// Undoes what reduction does to a launch. A program with few threads gets thousands, each with boundary-rich inputs
// of its own, and guards where its code counted on the old ones. Any other stays as it is.
void relaunch(Program& program, Rng& rng);

}  // namespace warpdiff::mutation
