#pragma once

#include <span>

#include "generator/ir/program.h"

namespace warpdiff {

// The features that show in the program's code. Idioms do not: they are ordinary operations.
FeatureSet features_of(const Program& program);
// The same for one expression, without what the declarations of its variables and functions add.
FeatureSet features_of(const Expr& expr);
FeatureSet features_of(Scalar type);

// What __maxnreg__ needs.
inline constexpr Target kMaxRegistersNeeds = {.toolkit = 1204};

inline constexpr Target kClusterNeeds = {.arch = 90};
inline constexpr Target kGridConstantNeeds = {.arch = 70};

inline constexpr Target kLibraryNeeds = {.arch = 70, .toolkit = 1208, .has_headers = true};

// Whether one of its spellings belongs to that feature.
bool is_spelled_with(const Program& program, Feature feature);
// How many of these spellings it has.
size_t count_spelled(const Program& program, std::span<const Spelling> spellings);
// Whether it calls through a pointer, as it is or as it is spelled.
bool calls_indirectly(const Program& program);

// Such a program is built as relocatable code, and linked with the device runtime.
bool has_children(const Program& program);
inline constexpr Target kChildLaunchNeeds = {.toolkit = 1200, .has_device_runtime = true};

// The --maxrregcount that a program with children is built with, or 0. It takes the place of __maxnreg__, which
// would not bind the children.
int register_cap_of(const Program& program);

// The oldest architecture and toolkit that can build the program.
Target needs_of(const Program& program);

}  // namespace warpdiff
