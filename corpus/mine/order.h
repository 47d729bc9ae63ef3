#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "corpus/mine/distil.h"
#include "corpus/verdict.h"
#include "generator/gen/switches.h"
#include "generator/ir/usage.h"

namespace warpdiff {

// What the user wants of a suite.
struct MiningOrder {
  FeatureSwitches features = {};
  std::vector<Verdict> verdicts = {};  // Empty for all; kAgree stands for the passing tests.
  std::string covering = {};           // Only compiler features whose names hold this are wanted.
  size_t most_tests = SIZE_MAX;        // With those of earlier minings, so that the same order again adds nothing.
  int effort = kDefaultEffort;

  [[nodiscard]] bool wants(Verdict verdict) const {
    return verdicts.empty() || std::ranges::count(verdicts, verdict) > 0;
  }
  [[nodiscard]] bool wants(const Program& program) const {
    const FeatureSet used = features_of(program);
    return used.has_all(features.on) && std::ranges::none_of(kFeatures, [&](const FeatureInfo& row) {
             return used.has(row.feature) && features.off.has(row.feature);
           });
  }
};

// What a corpus holds of what was ordered, and how much of that the suite has.
struct MinedCoverage {
  size_t programs = 0;
  size_t features = 0;
  size_t features_kept = 0;
  size_t features_of_failures = 0;  // Not kept, and only in programs that failed in the campaign.
  bool executed = false;            // Whether the new passing tests were run.
};

}  // namespace warpdiff
