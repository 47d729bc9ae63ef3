#include "runner/campaign/split.h"

#include <gtest/gtest.h>

namespace warpdiff {
namespace {

class Splits : public testing::Test {
 protected:
  // Gives the part of the time that each hunt and each source had. The one called `finder` finds a bug in every 20 s.
  Shares run(std::string_view finder, double pair_passes = 0) {
    constexpr int kSeconds = 4000;
    Shares parts;
    for (int spent = 0, own = 0; spent < kSeconds;) {
      const Claim claim = split_.choose([=](const Hunt&) { return pair_passes; });
      const int seconds = claim.source->strategy == "sweep" ? 1 : 2;
      split_.charge(claim, seconds);
      yields_.charge(Axis::kBuild, claim.hunt->name, seconds);
      yields_.charge(Axis::kSource, claim.source->unit, seconds);
      if ((claim.hunt->name == finder || claim.source->unit == finder) && (own += seconds) >= 20) {
        own = 0;
        yields_.credit_bug(Axis::kBuild, claim.hunt->name);
        yields_.credit_bug(Axis::kSource, claim.source->unit);
      }
      parts[claim.hunt->name] += 1.0 * seconds / kSeconds;
      parts[claim.source->unit] += 1.0 * seconds / kSeconds;
      spent += seconds;
    }
    return parts;
  }

  const std::vector<Hunt> hunts_ = {{.name = "heavy", .weight = 9, .sources = sources_for({}, false)},
                                    {.name = "light", .weight = 1, .sources = sources_for({}, false)}};
  Yields yields_;
  Split split_ = Split(hunts_, yields_);
};

TEST_F(Splits, GoByWeightUntilBugsAreFound) {
  Shares parts = run("nobody");
  EXPECT_NEAR(parts["light"], 0.1, 0.01);
  EXPECT_NEAR(parts["chain kernel"] / parts["seed"], 2, 0.1);
}

TEST_F(Splits, FollowTheBuildThatLatelyFoundBugsAndStopNone) {
  Shares parts = run("light");
  EXPECT_GT(parts["light"], 0.45);
  EXPECT_GT(parts["heavy"], 0.2);
  parts = run("heavy");
  EXPECT_GT(parts["heavy"], 0.85);
  EXPECT_GT(parts["light"], 0.03);
}

TEST_F(Splits, FollowTheSourceThatLatelyFoundBugs) {
  const double usual = run("nobody")["tangle kernel"];
  EXPECT_GT(run("tangle kernel")["tangle kernel"], 3 * usual);
  run("seed");
  EXPECT_LT(run("seed")["tangle kernel"], usual);
}

TEST_F(Splits, MoveOnFromThePairsWithEachPass) {
  const double first = run("nobody", 0.9)["pair kernel"];
  EXPECT_LT(run("nobody", 1)["pair kernel"], 0.6 * first);
  EXPECT_LT(run("nobody", 9)["pair kernel"], 0.15 * first);
}

TEST_F(Splits, KeepTheLastHunt) {
  EXPECT_TRUE(split_.withdraw(hunts_[0]));
  EXPECT_FALSE(split_.withdraw(hunts_[1]));
  EXPECT_NEAR(run("nobody")["light"], 1, 0.001);
}

TEST(Yields, JudgeByBugsForTheTimeSpentAndOutlastARun) {
  Yields yields;
  for (int bug = 0; bug < 20; ++bug) {
    yields.charge(Axis::kProfile, "slow", 90);
    yields.charge(Axis::kProfile, "quick", 10);
    yields.credit_bug(Axis::kProfile, bug % 2 == 0 ? "slow" : "quick");
  }
  EXPECT_EQ(yields.merit_against_best(Axis::kProfile, "quick"), 1);
  EXPECT_LT(yields.merit_against_best(Axis::kProfile, "slow"), 0.3);
  EXPECT_EQ(yields.merit(Axis::kSize, "quick"), 1);

  Tally tally;
  yields.save(tally);
  EXPECT_NEAR(Yields(tally).merit(Axis::kProfile, "quick"), yields.merit(Axis::kProfile, "quick"), 0.01);
}

}  // namespace
}  // namespace warpdiff
