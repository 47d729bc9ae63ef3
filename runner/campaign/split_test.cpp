#include "runner/campaign/split.h"

#include <gtest/gtest.h>

namespace warpdiff {
namespace {

using ByStrategy = std::map<std::string_view, double>;

// Runs batches of different lengths, and gives each strategy's part of their time.
ByStrategy run(Split& split, ByStrategy features_a_second, double pairs_done = 1) {
  constexpr double kSeconds = 3000;
  ByStrategy parts;
  for (double spent = 0; spent < kSeconds;) {
    const SourceInfo& source = split.choose(pairs_done);
    const double seconds = source.strategy == "sweep" ? 1 : 3;
    split.charge(source, seconds, static_cast<size_t>(seconds * features_a_second[source.strategy]));
    parts[source.strategy] += seconds / kSeconds;
    spent += seconds;
  }
  return parts;
}

TEST(Split, FollowsWhatYieldsLatelyAndKeepsAFloor) {
  Split split(sources_for({}, false), 1, true);
  ByStrategy parts = run(split, {{"guided", 100}});
  EXPECT_GT(parts["guided"], 0.6);
  EXPECT_GT(parts["random"], 0.14);
  EXPECT_GT(parts["sweep"], 0.14);
  EXPECT_GT(run(split, {{"random", 100}})["random"], 0.55);
}

TEST(Split, PutsOneBugAboveHundredsOfFeatures) {
  Split split(sources_for({}, false), 1, true);
  run(split, {{"guided", 2}});
  EXPECT_GT(split.shares()["guided"], split.shares()["random"]);
  split.credit_bug("random");
  EXPECT_GT(split.shares()["random"], 2 * split.shares()["guided"]);
}

TEST(Split, DoesNotStarveTheFirstPassOverPairs) {
  Split split(sources_for({}, false), 1, true);
  EXPECT_GT(run(split, {{"guided", 1000}}, 0.3)["sweep"], 0.49);
}

TEST(Split, WalksAllPairsFirstInASweepByItself) {
  Split split(sources_for({"sweep"}, false), 1, true);
  for (int batch = 0; batch < 20; ++batch) EXPECT_EQ(split.choose(0.9).source, Source::kPairs);
  EXPECT_EQ(split.choose(1).source, Source::kChains);
}

}  // namespace
}  // namespace warpdiff
