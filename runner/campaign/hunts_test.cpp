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

}  // namespace
}  // namespace warpdiff
