#pragma once

#include <span>
#include <vector>

#include "corpus/compiler_feature.h"
#include "runner/harness/harness.h"

namespace warpdiff {

// The build whose code gives the compiler features: O3 if the testbed has it, else its last.
const BuildMode& measured_build(const Testbed& testbed);
CoverageKey coverage_key_of(const Testbed& testbed);

// Each program's compiler features; none if it does not compile. The programs share a compile, and nothing is run.
std::vector<CompilerFeatures> measure_features(std::span<const Program* const> programs, Harness& harness,
                                               FeatureNames* names = nullptr);

}  // namespace warpdiff
