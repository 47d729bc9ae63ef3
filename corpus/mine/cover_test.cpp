#include "corpus/mine/cover.h"

#include <gmock/gmock.h>

#include "corpus/mine/select.h"
#include "generator/rng.h"

namespace warpdiff {
namespace {

using testing::ElementsAre;

TEST(Cover, LeavesOutTheRichestSetWhenTheNeededOnesCoverIt) {
  const std::vector<CompilerFeatures> sets = {{1, 2, 3, 4}, {1, 2, 5}, {3, 4, 6}};
  EXPECT_THAT(small_cover(sets, union_of(sets)), ElementsAre(Pick{1, {1, 2, 5}}, Pick{2, {3, 4, 6}}));
}

TEST(Cover, SeeksOnlyWhatIsWantedAndPrefersTheEarlierSet) {
  const std::vector<CompilerFeatures> sets = {{1, 9}, {2, 7}, {2, 8}};
  EXPECT_THAT(small_cover(sets, {2, 3}), ElementsAre(Pick{1, {2}}));
}

TEST(Cover, KeepsEveryFeatureAndNoRedundantSet) {
  for (uint64_t seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    Rng rng(seed);
    std::vector<CompilerFeatures> sets(60);
    for (CompilerFeatures& set : sets) {
      for (CompilerFeature feature = 0; feature < 100; ++feature) {
        if (rng.below(feature + 2) == 0) set.push_back(feature);
      }
    }
    std::vector<CompilerFeatures> chosen;
    std::vector<CompilerFeatures> duties;
    for (const Pick& pick : small_cover(sets, union_of(sets))) {
      chosen.push_back(sets[pick.index]);
      duties.push_back(pick.duty);
    }
    EXPECT_EQ(union_of(duties), union_of(sets));
    for (CompilerFeatures& set : chosen) {
      CompilerFeatures taken = std::exchange(set, {});
      EXPECT_NE(union_of(chosen), union_of(sets));
      set = std::move(taken);
    }
  }
}

// Each program delivers what `truly` says, or fails where that is empty.
std::vector<CompilerFeatures> duties_selected(const std::vector<CompilerFeatures>& said,
                                              const std::vector<CompilerFeatures>& truly, size_t most = 100) {
  const DistilAll distil_all = [&](std::span<const Pick> picks) {
    std::vector<std::optional<Assayed>> results;
    for (const Pick& pick : picks) {
      const CompilerFeatures& features = truly[pick.index];
      results.push_back(features.empty() ? std::nullopt : std::optional(Assayed{{}, features}));
    }
    return results;
  };
  std::vector<CompilerFeatures> duties;
  for (const PassingTest& test : select_passing_tests(said, union_of(said), most, distil_all))
    duties.push_back(test.duty);
  return duties;
}

TEST(Selection, SeeksElsewhereWhatAFailingProgramHad) {
  EXPECT_THAT(duties_selected({{1, 2, 3}, {1, 2}, {3}}, {{}, {1, 2}, {3}}),
              ElementsAre(ElementsAre(1, 2), ElementsAre(3)));
}

TEST(Selection, CountsOnlyWhatTheTestsWereSeenToHave) {
  EXPECT_THAT(duties_selected({{1, 2, 3}, {2}}, {{1}, {2}}), ElementsAre(ElementsAre(1), ElementsAre(2)));
}

TEST(Selection, TakesTheRichestWhenThereIsRoomForFew) {
  const std::vector<CompilerFeatures> sets = {{1}, {2, 3, 4}, {5, 6}};
  EXPECT_THAT(duties_selected(sets, sets, 2), ElementsAre(ElementsAre(2, 3, 4), ElementsAre(5, 6)));
}

}  // namespace
}  // namespace warpdiff
