#pragma once

#include <string_view>

#include "generator/ir/scalar.h"

namespace warpdiff::ops {

// A binary format with a sign, a biased exponent and subnormals, in the low `bits` of a word.
struct FloatFormat {
  std::string_view name;  // As in PTX.
  int bits;
  int fraction_bits;
  bool has_infinity = true;  // If not, the top exponent holds numbers too, and only all ones is NaN.

  [[nodiscard]] constexpr Word sign_bit() const { return Word{1} << (bits - 1); }
  [[nodiscard]] constexpr Word canonical_nan() const { return low_mask(bits - 1); }
  // Every greater magnitude is a NaN.
  [[nodiscard]] constexpr Word largest() const {
    return has_infinity ? canonical_nan() & ~low_mask(fraction_bits) : canonical_nan() - 1;
  }
  [[nodiscard]] constexpr Word largest_finite() const { return largest() - (has_infinity ? 1 : 0); }
  // Of the smallest subnormal.
  [[nodiscard]] constexpr int least_exponent() const { return 2 - (1 << (bits - 2 - fraction_bits)) - fraction_bits; }
};

inline constexpr FloatFormat kF16 = {"f16", 16, 10};
inline constexpr FloatFormat kBf16 = {"bf16", 16, 7};
inline constexpr FloatFormat kE4m3 = {"e4m3", 8, 3, false};
inline constexpr FloatFormat kE5m2 = {"e5m2", 8, 2};

struct Narrowing {
  bool toward_zero = false;  // Otherwise to the nearest, with ties to even.
  bool saturates = false;    // What is too large, infinity included, becomes the largest finite number.
};

// Ignores the bits above the format's.
double decode(const FloatFormat& format, Word bits);
// A NaN becomes the canonical one, and so does an infinite result that the format cannot hold.
Word encode(const FloatFormat& format, double value, Narrowing narrowing = {});

}  // namespace warpdiff::ops
