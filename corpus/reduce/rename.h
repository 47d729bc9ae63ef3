#pragma once

#include "generator/ir/program.h"

namespace warpdiff {

// The same program with its locals (v0...), labels (l0...), functions (f0...) and globals other than kernel parameters
// (g0...) numbered in order of appearance, and the inputs declared before the outputs.
Program with_canonical_names(Program program);

}  // namespace warpdiff
