#pragma once

#include "generator/intrinsics/table.h"
#include "generator/ops/small_floats.h"

// Floats that hold small whole numbers, whose sums are exact in any order.
namespace warpdiff::intrinsics {

inline constexpr ops::FloatFormat kSingle = {"f32", 32, 23};
inline constexpr ops::FloatFormat kDouble = {"f64", 64, 52};

// Nothing for a fraction, for -0, or beyond the limit.
std::optional<int64_t> whole_number(const ops::FloatFormat& format, Word bits, int64_t limit);
Word bits_of_whole_number(const ops::FloatFormat& format, int64_t number);
// Every whole number up to this has a representation.
constexpr int64_t exact_limit(const ops::FloatFormat& format) {
  return int64_t{2} << std::min(format.fraction_bits, 40);
}

// An operand of that type, packed with numbers of the format, which generation makes from `low` to less than twice
// that. `low` is a power of two; the numbers differ by multiples of `step`.
Parameter packed_whole_numbers(Scalar type, const ops::FloatFormat& format, int64_t low, int64_t step, bool has_sign);

}  // namespace warpdiff::intrinsics
