#include "runner/harness/measure.h"

#include <algorithm>

namespace warpdiff {

const BuildMode& measured_build(const Testbed& testbed) {
  const BuildMode& optimised = testbed.mode(kOptimisedBuild);
  return std::ranges::count(testbed.builds, &optimised) > 0 ? optimised : *testbed.builds.back();
}

CoverageKey coverage_key_of(const Testbed& testbed) {
  return {testbed.toolkit.name(), testbed.arch.number, measured_build(testbed).name};
}

std::vector<CompilerFeatures> measure_features(std::span<const Program* const> programs, Harness& harness,
                                               FeatureNames* names) {
  std::vector<CompilerFeatures> features;
  const Watch watch = {.execute = false, .features = true, .feature_names = names};
  for (Observation& observation : harness.observe(programs, measured_build(harness.testbed()), watch)) {
    features.push_back(std::move(observation.features));
  }
  return features;
}

}  // namespace warpdiff
