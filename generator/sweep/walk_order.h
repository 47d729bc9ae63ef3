#pragma once

#include <cstdint>
#include <numeric>

namespace warpdiff {

// Steps of about 0.618 of the way round reach each of so many places once, and spread any run of them evenly.
inline uint64_t golden_stride(uint64_t count) {
  uint64_t stride = count * 618034 / 1000000;
  while (std::gcd(stride, count) != 1) ++stride;
  return stride;
}

}  // namespace warpdiff
