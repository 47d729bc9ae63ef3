#include "corpus/tally.h"

#include <gmock/gmock.h>

namespace warpdiff {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

TEST(Tally, OverlappingRunsAddTheirWorkButNotTheirTime) {
  const Tally first = {.seconds = 100,
                       .programs = {{"random", 1000}},
                       .coverage = {{"all", 70}},
                       .split = {{"random", 100}},
                       .timeline = {{0}, {100, 1000, 10, 1, 70}}};
  const Tally second = {.seconds = 150,
                        .executed = true,
                        .programs = {{"random", 400}},
                        .coverage = {{"all", 60}},
                        .split = {{"sweep", 100}},
                        .timeline = {{50}, {150, 400, 0, 2, 60}}};
  const Tally whole = merged(std::vector{first, second});
  EXPECT_EQ(whole.seconds, 150);
  EXPECT_TRUE(whole.executed);
  EXPECT_EQ(total(whole.programs), 1400);
  EXPECT_EQ(whole.coverage, first.coverage);
  EXPECT_EQ(whole.split, second.split);
  EXPECT_THAT(whole.timeline, ElementsAre(FieldsAre(0, 0, 0, 0, 0), FieldsAre(50, 500, 5, 0, 0),
                                          FieldsAre(100, 1200, 10, 1, 70), FieldsAre(150, 1400, 10, 2, 70)));
}

TEST(Tally, ATimelineOfWeeksStaysSmallAndEven) {
  Tally tally;
  for (int save = 0; save <= 20'000; ++save) {
    tally.seconds = 60.0 * save;
    tally.note_moment(0);
  }
  EXPECT_LE(tally.timeline.size(), 256);
  EXPECT_EQ(tally.timeline.front().seconds, 0);
  EXPECT_EQ(tally.timeline.back().seconds, tally.seconds);
  for (size_t index = 1; index < tally.timeline.size(); ++index) {
    EXPECT_LT(tally.timeline[index].seconds - tally.timeline[index - 1].seconds, tally.seconds / 100);
  }
}

}  // namespace
}  // namespace warpdiff
