#include "runner/campaign/hunts.h"

#include <gmock/gmock.h>

#include "runner/testing/machine.h"

namespace warpdiff {
namespace {

TEST(Hunts, WithAGpuOnlyLaterTargetsThatBringIntrinsicsAreCompiledFor) {
  SKIP_UNLESS_NVRTC_13_0();
  const Testbed testbed = {.toolkit = test_toolkit(), .arch = 90, .gpu = Gpu{.arch = 90}};
  const CampaignOptions options = {.testbeds = {testbed}, .hunts_by_default = true, .sources = sources_for({}, false)};
  std::vector<std::string> only_compiled;
  for (const Hunt& hunt : hunts_of(options)) {
    if (hunt.build != nullptr && hunt.build->only_compiles()) only_compiled.push_back(hunt.name);
  }
  EXPECT_THAT(only_compiled, testing::ElementsAre("sm_100", "sm_100-G"));
}

TEST(Hunts, ByDefaultMostOptimisedCodeIsHeldAgainstTheInterpreterAlone) {
  SKIP_UNLESS_NVRTC_13_0();
  const Testbed testbed = {.toolkit = test_toolkit(), .arch = 90, .builds = {&mode_named("G"), &mode_named("O3")}};
  CampaignOptions options = {.testbeds = {testbed}, .sources = sources_for({}, false)};
  EXPECT_THAT(hunts_of(options), testing::ElementsAre(testing::Field(&Hunt::name, "G,O3")));
  options.hunts_by_default = true;
  const std::vector<Hunt> hunts = hunts_of(options);
  EXPECT_EQ(hunts.at(0).builds, testbed.builds);
  EXPECT_THAT(hunts.at(1).builds, testing::ElementsAre(&mode_named("O3")));
  EXPECT_GT(hunts.at(1).weight, 3 * hunts.at(0).weight);
  EXPECT_EQ(hunts.at(1).walker(), hunts.at(0).walker());
}

}  // namespace
}  // namespace warpdiff
