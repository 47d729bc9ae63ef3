#pragma once

#include "generator/ir/program.h"

namespace warpdiff {

// The features that show in the program's code. Idioms do not: they are ordinary operations.
FeatureSet features_of(const Program& program);

// The oldest architecture and toolkit that can build the program.
Target needs_of(const Program& program);

}  // namespace warpdiff
