#include "runner/replay/unsteady_text.h"

#include <gmock/gmock.h>

namespace warpdiff {
namespace {

using testing::ElementsAre;

TEST(UnsteadyText, LeavesOutOnlyTheNumbersThatChanged) {
  UnsteadyText text;
  text.learn({"out[1] = 5", "step 1: sum 7 in  9.5 ms"}, {"out[1] = 5", "step 1: sum 7 in 1.25e+01 ms"}, true);
  EXPECT_THAT(text.steady_part({"out[1] = 6", "step 1: sum 7 in 100.0 ms"}),
              ElementsAre("out[1] = 6", "step 1: sum 7 in * ms"));
  EXPECT_THAT(text.steady_part({"step 1: sum 8 in 3 ms"}), ElementsAre("step 1: sum 8 in 3 ms"));
}

TEST(UnsteadyText, DropsLinesThatComeAndGo) {
  UnsteadyText text;
  text.learn({"done", "waiting 1", "waiting 2"}, {"done", "waiting 1"}, true);
  EXPECT_THAT(text.steady_part({"done", "waiting 9"}), ElementsAre("done"));
}

TEST(UnsteadyText, BetweenBuildsOnlyMeasurementsAreLeftOut) {
  UnsteadyText text;
  text.learn_measurements({"t = 4, s = 1", "time step 5: energy 1.5", "x 3 at 20 GB/s"},
                          {"t = 5, s = 2", "time step 5: energy 2.5", "x 4 at 90 GB/s"});
  EXPECT_THAT(text.steady_part({"t = 4, s = 1", "time step 5: energy 1.5", "x 3 at 20 GB/s"}),
              ElementsAre("t = 4, s = 1", "time step 5: energy 1.5", "x 3 at * GB/s"));
}

}  // namespace
}  // namespace warpdiff
