#pragma once

#include "generator/ir/program.h"

namespace warpdiff {

// The features that show in the program's code. Idioms do not: they are ordinary operations.
FeatureSet features_of(const Program& program);
// The same for one expression, without what the declarations of its variables and functions add.
FeatureSet features_of(const Expr& expr);
FeatureSet features_of(Scalar type);

// What __maxnreg__ needs.
inline constexpr Target kMaxRegistersNeeds = {.toolkit = 1204};

// The oldest architecture and toolkit that can build the program.
Target needs_of(const Program& program);

}  // namespace warpdiff
