#include "runner/campaign/split.h"

#include <gtest/gtest.h>

#include "runner/campaign/build_split.h"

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
  EXPECT_GT(parts["guided"], 0.5);
  EXPECT_GT(parts["realistic"], 0.14);
  EXPECT_GT(parts["random"], 0.14);
  EXPECT_GT(parts["sweep"], 0.14);
  EXPECT_GT(run(split, {{"random", 100}})["random"], 0.45);
}

TEST(Split, PutsOneBugAboveDozensOfFeatures) {
  Split split(sources_for({"random", "guided"}, false), 1, true);
  for (int batch = 0; batch < 40; ++batch) {
    const SourceInfo& source = split.choose(1);
    split.charge(source, 3, source.strategy == "guided" ? 1 : 0);
  }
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
  const auto chosen = [&](double pairs_done) {
    std::map<Source, int> counts;
    for (int batch = 0; batch < 20; ++batch) ++counts[split.choose(pairs_done).source];
    return counts;
  };
  std::map<Source, int> first = chosen(0.9);
  EXPECT_EQ(first[Source::kChains], 0);
  EXPECT_GT(first[Source::kPairs], first[Source::kContexts]);
  EXPECT_GT(first[Source::kContexts], 0);
  std::map<Source, int> later = chosen(1);
  EXPECT_GT(later[Source::kChains], 3);
  EXPECT_LT(later[Source::kChains], 10) << "chains are not owed the time of the first pass";
}

// Gives each hunt's part of the time, if `finder` finds a bug every so many seconds of its own.
Shares run(BuildSplit& split, std::string_view finder) {
  constexpr int kSeconds = 2000;
  constexpr int kSecondsABug = 20;
  Shares parts;
  for (int second = 0, own = 0; second < kSeconds; ++second) {
    const std::string_view hunt = split.choose();
    split.charge(hunt, 1);
    if (hunt == finder && ++own % kSecondsABug == 0) split.credit_bug(hunt);
    parts[hunt] += 1.0 / kSeconds;
  }
  return parts;
}

TEST(BuildSplit, StartsByWeightThenFollowsNewBugsAndStopsNoHunt) {
  BuildSplit split(1);
  split.enter("heavy", 9);
  split.enter("light", 1);
  EXPECT_NEAR(split.shares()["light"], 0.1, 0.001);
  Shares parts = run(split, "light");
  EXPECT_GT(parts["light"], 0.45);
  EXPECT_GT(parts["heavy"], 0.35);
  parts = run(split, "heavy");
  EXPECT_GT(parts["heavy"], 0.75);
  EXPECT_GT(parts["light"], 0.04);

  EXPECT_TRUE(split.withdraw("heavy"));
  EXPECT_FALSE(split.withdraw("light"));
  EXPECT_EQ(split.choose(), "light");
}

}  // namespace
}  // namespace warpdiff
