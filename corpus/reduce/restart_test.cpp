#include "corpus/reduce/restart.h"

#include <gmock/gmock.h>

#include "corpus/patterns/labels.h"
#include "corpus/reduce/reduce.h"
#include "corpus/testing/small_kernel.h"

namespace warpdiff {
namespace {

TEST(Restart, UnrollingKeepsTheAnswerAndLeavesLongLoops) {
  const auto loop_to = [](const std::string& limit) {
    return small_kernel(
        "i32 i\nfor (i = 0; i < " + limit +
        " && lt.u32(out[0], in[1]); i += 1) {\nout[0] = add.u32(out[0], in[0])\n}\nout[1] = cvt.u32.i32(i)");
  };
  const Program unrolled = with_short_loops_unrolled(loop_to("2"));
  EXPECT_THAT(constructs_of(unrolled), testing::ElementsAre("if"));
  EXPECT_EQ(specimen_of(unrolled).value().expected, specimen_of(loop_to("2")).value().expected);
  EXPECT_EQ(with_short_loops_unrolled(loop_to("3")), loop_to("3"));
}

}  // namespace
}  // namespace warpdiff
