#pragma once

#include "generator/ir/program.h"

namespace warpdiff {

// The same program with its locals (v0...), labels (l0...), functions (f0...) and globals (g0...) numbered in order of
// appearance, and the inputs declared before the outputs. Kernel parameters named in... or out... keep their names.
Program with_canonical_names(Program program);

}  // namespace warpdiff
