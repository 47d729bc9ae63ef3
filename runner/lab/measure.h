#pragma once

#include <span>
#include <vector>

#include "corpus/compiler_feature.h"
#include "runner/lab/lab.h"

namespace warpdiff {

// The build whose code gives the compiler features: O3 if the rig has it, else its last.
const BuildMode& measured_build(const Rig& rig);
Yardstick yardstick_of(const Rig& rig);

// Each program's compiler features; none if it does not compile. The programs share a compile, and nothing is run.
std::vector<CompilerFeatures> measure_features(std::span<const Program* const> programs, Lab& lab,
                                               FeatureNames* names = nullptr);

}  // namespace warpdiff
