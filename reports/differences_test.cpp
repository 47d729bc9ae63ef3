#include "reports/differences.h"

#include <gtest/gtest.h>

#include "generator/interp/interpret.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

TEST(Differences, NameTheThreadItsInputsAndAllThreeValues) {
  const Program program = parse(R"(warpdiff 1
launch blocks(2) threads(2)
row const u32 in[1] = {1, 2, 3, 4}
row u32 out[2]
kernel {
  out[1] = add.u32(in[0], 16:u32)
}
)",
                                "test");
  const Outputs expected = interpret(program).outputs;
  std::vector<BuildOutputs> builds = {{"G", expected}, {"O3", expected}};
  EXPECT_EQ(describe_differences(program, expected, builds), "");

  builds[1].outputs[0][(2 * 2 + 1) * sizeof(uint32_t)] = 0xff;
  EXPECT_EQ(describe_differences(program, expected, builds), R"(out[1] of thread 0 in block 1
  inputs: in[0]=0x00000003
  interpreter 0x00000013
  G           0x00000013
  O3          0x000000ff  wrong
1 of 8 outputs differ
)");
}

}  // namespace
}  // namespace warpdiff
