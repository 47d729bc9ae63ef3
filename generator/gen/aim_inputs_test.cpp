#include "generator/gen/aim_inputs.h"

#include <gmock/gmock.h>

#include "generator/text/text.h"

namespace warpdiff {
namespace {

TEST(AimInputs, TakesTheUnusualConstantsOfComparisonsToRowsOfTheirWidth) {
  Program program = parse(R"(warpdiff 1
launch blocks(1) threads(32)
row const u32 in[1] = seed 1
row const u64 wide[1] = seed 1
row u32 out[1]
kernel {
  if (lt.u32(in[0], 70001:u32)) {
    out[0] = min.u32(add.u32(in[0], 80001:u32), 255:u32)
  }
})",
                          "test.wd");
  aim_inputs(program);
  EXPECT_THAT(program.globals[0].fill.near, testing::ElementsAre(70001));
  EXPECT_THAT(program.globals[1].fill.near, testing::IsEmpty());
  EXPECT_EQ(parse(print(program), "printed.wd"), program);
}

}  // namespace
}  // namespace warpdiff
