#include "corpus/triage/culprit.h"

#include <gtest/gtest.h>

#include "corpus/testing/small_kernel.h"

namespace warpdiff {
namespace {

TEST(Bystander, IsAnUnrelatedOutputOrDeadCode) {
  const std::string wrong = "out[0] = neg.u32(in[0])";
  EXPECT_FALSE(needs_bystander(small_kernel(wrong)));
  EXPECT_TRUE(needs_bystander(small_kernel(wrong + "\nout[1] = mul.u32(in[1], in[2])")));
  EXPECT_TRUE(needs_bystander(small_kernel("u32 unread\nunread = mul.u32(in[1], in[2])\n" + wrong)));
}

}  // namespace
}  // namespace warpdiff
