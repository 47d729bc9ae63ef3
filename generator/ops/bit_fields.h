#pragma once

#include "generator/ops/rows.h"

// Meanings that an intrinsic shares with a PTX instruction.
namespace warpdiff::ops {

// Field number `index` of a word cut into fields of `bits` bits.
constexpr Word field(Word value, int index, int bits) { return value >> (index * bits) & low_mask(bits); }
constexpr Wide field_value(Word value, int index, int bits, bool with_sign) {
  return extend(value >> (index * bits), bits, with_sign);
}

// A count or position that is defined for every value.
constexpr Operand bit_count(int width) { return {kU32, {}, width + 1}; }

// Each nibble of `selector` picks a byte of high:low, or with its top bit that byte's sign.
constexpr Word permute_bytes(Word low, Word high, Word selector) {
  Word result = 0;
  for (int index = 0; index < 4; ++index) {
    const auto choice = static_cast<int>(field(selector, index, 4));
    const Word byte = field(high << 32 | low, choice & 7, 8);
    result |= (choice < 8 ? byte : (byte >> 7) * 0xff) << (8 * index);
  }
  return result;
}

constexpr Word funnel_shift(Word low, Word high, Word count, bool left, bool clamps) {
  count = clamps ? std::min<Word>(count, 32) : count & 31;
  return (high << 32 | low) >> (left ? 32 - count : count);
}

// |a - b| + c.
inline Evaluator sum_of_difference(Scalar type) {
  return [type](In in) -> Word { return magnitude(value_of(in[0], type) - value_of(in[1], type)) + in[2]; };
}

// c plus the fields of a, each times a byte of b from `first_byte` on.
inline Evaluator dot_product(int a_bits, bool a_signed, bool b_signed, int first_byte) {
  return [=](In in) {
    Wide sum = in[2];
    for (int index = 0; index < 32 / a_bits; ++index) {
      sum += field_value(in[0], index, a_bits, a_signed) * field_value(in[1], first_byte + index, 8, b_signed);
    }
    return static_cast<Word>(sum);
  };
}

// `compute` on the matching fields of up to three 32-bit operands.
template <typename Compute>
Evaluator fieldwise(int bits, bool with_sign, Compute compute) {
  return [=](In in) {
    Word result = 0;
    for (int index = 0; index < 32 / bits; ++index) {
      const auto part = [&](size_t operand) { return field_value(in[operand], index, bits, with_sign); };
      result |= (static_cast<Word>(compute(part(0), part(1), part(2))) & low_mask(bits)) << (index * bits);
    }
    return result;
  };
}

// Ties round away from zero.
constexpr Wide rounded_average(Wide a, Wide b) { return (a + b + (a + b >= 0 ? 1 : 0)) >> 1; }

}  // namespace warpdiff::ops
