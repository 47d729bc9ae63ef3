#include "corpus/triage/slice.h"

#include <gmock/gmock.h>

#include "corpus/patterns/labels.h"
#include "corpus/testing/small_kernel.h"
#include "generator/interp/interpret.h"

namespace warpdiff {
namespace {

TEST(Slice, KeepsOnlyWhatTheWrongSlotsNeed) {
  const Program program =
      small_kernel("u32 v\nv = not.u32(in[0])\nout[0] = mul.u32(v, in[1])\nout[1] = neg.u32(in[2])");
  const Outputs expected = interpret(program).outputs;
  Outputs actual = expected;
  actual[0][(2 * 77 + 1) * sizeof(uint32_t)] ^= 1;
  EXPECT_THAT(families_of(slice_to_wrong_outputs(program, expected, actual)), testing::ElementsAre("neg"));
}

}  // namespace
}  // namespace warpdiff
