#pragma once

#include "runner/harness/harness.h"

namespace warpdiff {

// For a program that does not load in that build. An empty kernel and a variable are added to its module. If the driver
// refuses those too, this says so, and names the functions without whose code it would take them. Otherwise empty.
std::string trace_load_failure(Harness& harness, const Program& program, const Neighbours& neighbours,
                               const BuildMode& mode);

// MachineError if the driver refuses even a module of empty kernels, as then no program is to blame.
void require_empty_module_loads(Harness& harness, const BuildMode& mode);

}  // namespace warpdiff
