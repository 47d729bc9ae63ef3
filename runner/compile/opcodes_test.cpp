#include "runner/compile/opcodes.h"

#include <gmock/gmock.h>

#include "runner/testing/machine.h"

namespace warpdiff {
namespace {

using testing::Contains;
using testing::Not;

TEST(Opcodes, OfPtxAreItsInstructionsAlone) {
  constexpr std::string_view kPtx = R"(.version 9.0
// a comment
.visible .entry k(
	.param .u64 k_param_0
)
{
	.reg .b32 	%r<4>;
	mul.wide.u32 	%rd1, %r1, 4;
	@!%p1 bra 	$L__BB0_2;
	{ .reg .pred p; setp.ne.u32 p, %r1, 0; @p add.u32 %r2, %r2, 1; }
	prototype_0 : .callprototype ()_ (.param .b32 _);
$L__BB0_2:
	mul.wide.u32 	%rd2, %r2, 4;
	ret;
}
)";
  EXPECT_THAT(ptx_opcodes(ptx_instructions(kPtx)),
              testing::ElementsAre("add.u32", "bra", "mul.wide.u32", "ret", "setp.ne.u32"));
}

TEST(Opcodes, OfSassTellOperationsApartButNotTheirOperands) {
  const auto opcodes_of = [](const std::string& value) {
    return sass_opcodes(cubin_of("__global__ void k(int* p, int n) { p[0] = " + value + "; }"));
  };
  constexpr const char* kPopc = "109";
  EXPECT_THAT(opcodes_of("p[1]"), Not(Contains(kPopc)));
  EXPECT_THAT(opcodes_of("__popc(p[1])"), Contains(kPopc));
  EXPECT_EQ(opcodes_of("p[1] ^ 5"), opcodes_of("p[1] ^ p[2]"));
}

}  // namespace
}  // namespace warpdiff
