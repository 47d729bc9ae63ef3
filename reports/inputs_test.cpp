#include "reports/inputs.h"

#include <gtest/gtest.h>

#include "generator/text/text.h"

namespace warpdiff {
namespace {

TEST(Inputs, AreGivenByNameAndInTheirOwnTypes) {
  const Program program = parse(R"(warpdiff 1
launch blocks(1) threads(2)
buffer const f32 x[3] = {0x7fffffff, 0x80000000, 0x3fc00000}
row const i8 a[1] = {-128, 5}
argument u32 n = {4096}
host_constant bool t[1] = {1}
row u32 out[1]
kernel {
})",
                                "test");
  EXPECT_EQ(describe_inputs(program), R"(float x[3] = {NaN (0x7fffffff), -0 (0x80000000), 1.5}
signed char a[2] = {-128, 5}
unsigned n = 4096 (0x00001000)
bool t[1] = {true}
unsigned out[2] = all 0
k<<<1, 2>>>(x, a, n, out)
)");
}

TEST(Inputs, AndOutputsThatWereStoredAsBitsAreShownAsNumbers) {
  const Program program = parse(
      "warpdiff 1\nlaunch threads(1)\nrow const i32 a[1]\nrow u32 out[1]\nkernel {\nout[0] = cvt.u32.i32(a[0])\n}",
      "test");
  const Differences stored = {
      {"O3"}, {{"out[0] of thread 0", {"a[0]=0xfffffffe"}, "0xfffffffe", {"0x00000010"}}}, 1, 1};
  EXPECT_EQ(
      describe_differences(in_own_types(stored, program)),
      "out[0] of thread 0\n  inputs: a[0]=-2\n  interpreter -2\n  O3          16  wrong\n1 of 1 outputs differ\n");
}

}  // namespace
}  // namespace warpdiff
