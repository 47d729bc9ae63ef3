#include "runner/lab/measure.h"

#include <algorithm>

namespace warpdiff {

const BuildMode& measured_build(const Rig& rig) {
  const BuildMode& optimised = mode_named("O3");
  return std::ranges::count(rig.builds, &optimised) > 0 ? optimised : *rig.builds.back();
}

Yardstick yardstick_of(const Rig& rig) { return {rig.toolkit.name(), rig.arch, std::string(measured_build(rig).name)}; }

std::vector<CompilerFeatures> measure_features(std::span<const Program* const> programs, Lab& lab,
                                               FeatureNames* names) {
  std::vector<CompilerFeatures> features;
  const Watch watch = {.execute = false, .features = true, .feature_names = names};
  for (Observation& observation : lab.observe(programs, measured_build(lab.rig()), watch)) {
    features.push_back(std::move(observation.features));
  }
  return features;
}

}  // namespace warpdiff
