#include "corpus/mine/select.h"

namespace warpdiff {
namespace {

// A feature that shows only beside other kernels would otherwise be sought in every program that has it, one by one.
constexpr int kMostRounds = 6;

}  // namespace

std::vector<PassingTest> select_passing_tests(std::vector<CompilerFeatures> features, const CompilerFeatures& wanted,
                                              size_t most, const DistilAll& distil_all) {
  std::vector<Assayed> distilled;
  std::vector<CompilerFeatures> delivered;
  std::vector<Pick> chosen;
  for (int round = 0; round < kMostRounds && chosen.size() < most; ++round) {
    std::vector<Pick> picks = small_cover(features, lacking_in(union_of(delivered), wanted));
    if (picks.empty()) break;
    picks.resize(std::min(picks.size(), most - chosen.size()));
    std::vector<std::optional<Assayed>> results = distil_all(picks);
    for (size_t index = 0; index < picks.size(); ++index) {
      // It may serve again for what it was not asked to keep.
      CompilerFeatures& left = features[picks[index].index];
      left = results[index] ? lacking_in(picks[index].duty, left) : CompilerFeatures{};
      if (!results[index]) continue;
      delivered.push_back(results[index]->features);
      distilled.push_back(std::move(*results[index]));
    }
    chosen = small_cover(delivered, wanted);
  }
  std::vector<PassingTest> tests;
  for (Pick& pick : chosen) {
    if (tests.size() < most) tests.push_back({std::move(distilled[pick.index]), std::move(pick.duty)});
  }
  return tests;
}

}  // namespace warpdiff
