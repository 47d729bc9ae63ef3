#include "runner/compile/read_only_loads.h"

#include <gtest/gtest.h>

namespace warpdiff {
namespace {

// It stores through its first parameter, at an offset that is its third, and then loads as read-only.
std::string kernel_that_loads(const std::string& address) {
  return R"(ld.param.u64 %rd1, [k_param_0];
ld.param.u64 %rd2, [k_param_1];
ld.param.u64 %rd3, [k_param_2];
cvta.to.global.u64 %rd4, %rd1;
cvta.to.global.u64 %rd5, %rd2;
add.s64 %rd6, %rd4, %rd3;
add.s64 %rd7, %rd5, %rd3;
st.global.u32 [%rd6+4], %r1;
selp.b64 %rd8, %rd7, %rd6, %p1;
ld.global.nc.u32 %r2, [)" +
         address + "];\n";
}

TEST(ReadOnlyLoads, AreWrongOnlyThroughAPointerThatMayBeWritten) {
  EXPECT_TRUE(loads_written_memory_as_read_only(kernel_that_loads("%rd8+4")));
  EXPECT_FALSE(loads_written_memory_as_read_only(kernel_that_loads("%rd7")));
}

}  // namespace
}  // namespace warpdiff
