#pragma once

#include "generator/ir/program.h"
#include "generator/launch/launch.h"

namespace warpdiff {

// The program without the stores to row slots that came out right, or what only they needed. That costs no compile,
// and leaves one chain of a sweep kernel's hundred.
Program slice_to_wrong_outputs(Program program, const Outputs& expected, const Outputs& actual);

// Whether a statement of the kernel assigns to an output.
bool stores_output(const Program& program, const Stmt& stmt);

}  // namespace warpdiff
