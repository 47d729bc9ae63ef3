#include "runner/features/same_sass.h"

#include <gtest/gtest.h>

#include "runner/testing/machine.h"

namespace warpdiff {
namespace {

Bytes storing(const std::string& value, int arch) {
  return cubin_of(
      "extern \"C\" __global__ void k(const unsigned* in, unsigned* out) {\n"
      "  const unsigned a = in[threadIdx.x], b = __popc(a), c = __brev(a);\n"
      "  out[threadIdx.x] = " +
          value + ";\n}\n",
      "O3", arch);
}

TEST(ComputeAlike, HoldsAcrossArchitecturesOnlyForTheSameWork) {
  SKIP_UNLESS_NVRTC_13_0();
  const std::vector<std::string> values = {
      "7",     "8",     "a ^ 5",         "a ^ 6",         "a | 6",
      "b - c", "c - b", "b < c ? a : 9", "b < c ? 9 : a", "(int)b < (int)c ? a : 9"};
  std::vector<Bytes> native;
  native.reserve(values.size());
  for (const std::string& value : values) native.push_back(storing(value, 100));
  for (size_t one = 0; one < values.size(); ++one) {
    const Bytes cubin = storing(values[one], 90);
    for (size_t other = 0; other < values.size(); ++other) {
      EXPECT_EQ(compute_alike(cubin, native[other]), one == other) << values[one] << " and " << values[other];
    }
  }
}

}  // namespace
}  // namespace warpdiff
