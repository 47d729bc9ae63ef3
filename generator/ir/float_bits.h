#pragma once

#include <bit>
#include <cmath>

#include "generator/ir/scalar.h"

namespace warpdiff {

// The one NaN that programs can observe: every bit but the sign.
constexpr Word canonical_nan(Scalar type) { return low_mask(bits_of(type) - 1); }

// The number that the bits of a float or double stand for.
inline double to_real(Word bits, Scalar type) {
  return type == Scalar::kF32 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
}

// The bits of the nearest float or double.
inline Word from_real(long double value, Scalar type) {
  if (std::isnan(value)) return canonical_nan(type);
  if (type == Scalar::kF32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  return std::bit_cast<Word>(static_cast<double>(value));
}

}  // namespace warpdiff
