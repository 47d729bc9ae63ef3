// CUDA's scalar integer intrinsics.
#include <bit>

#include "generator/ops/bit_fields.h"
#include "generator/ops/rows.h"

namespace warpdiff::ops {
namespace {

constexpr Traits kCommonIntrinsic = {Feature::kIntrinsics, 3};
constexpr Traits kRareIntrinsic = {Feature::kIntrinsics, 2};

Word reversed(Word value, int bits) {
  Word result = 0;
  for (int bit = 0; bit < bits; ++bit) result = result << 1 | (value >> bit & 1);
  return result;
}

void add_bit_counts(Rows& rows, int bits) {
  const Scalar word = integer_type(bits, false);
  const Scalar integer = integer_type(bits, true);
  const std::string arguments = bits == 64 ? "ll($0)" : "($0)";
  add_row(rows, kCommonIntrinsic, "popc", word, kI32, {{word}}, "__popc" + arguments,
          [](In in) -> Word { return std::popcount(in[0]); });
  add_row(rows, kCommonIntrinsic, "clz", integer, kI32, {{integer}}, "__clz" + arguments,
          [bits](In in) -> Word { return bits - std::bit_width(in[0]); });
  add_row(rows, kRareIntrinsic, "ffs", integer, kI32, {{integer}}, "__ffs" + arguments,
          [](In in) -> Word { return in[0] == 0 ? 0 : std::countr_zero(in[0]) + 1; });
  add_uniform(rows, kRareIntrinsic, "brev", word, 1, "__brev" + arguments,
              [bits](In in) { return reversed(in[0], bits); });
}

// The position of the offset-th set bit, counting from `base` upwards or, for a negative offset, downwards.
Word nth_set_bit(In in) {
  const int64_t offset = sign_extend(in[2], 32);
  if (offset == 0) return field(in[0], static_cast<int>(in[1] & 31), 1) != 0 ? in[1] : ~Word{0};
  int64_t left = std::abs(offset);
  for (Word position = in[1]; position<32; position += offset> 0 ? 1 : -1) {
    if ((in[0] >> position & 1) != 0 && --left == 0) return position;
  }
  return ~Word{0};
}

void add_byte_moves(Rows& rows) {
  add_uniform(rows, {Feature::kIntrinsics, 4}, "byte_perm", kU32, 3, call_text("__byte_perm", 3),
              [](In in) { return permute_bytes(in[0], in[1], in[2] & 0x7777); });
  for (const Scalar type : {kU16, kU32, kU64}) {
    const int bytes = bytes_of(type);
    add_uniform(rows, {Feature::kIntrinsics, 1, {.toolkit = 1208}}, "bswap", type, 1,
                call_text("__nv_bswap" + std::to_string(bits_of(type)), 1), [bytes](In in) {
                  Word result = 0;
                  for (int byte = 0; byte < bytes; ++byte) result = result << 8 | field(in[0], byte, 8);
                  return result;
                });
  }
}

void add_funnel_shifts(Rows& rows) {
  for (const bool left : {true, false}) {
    for (const bool clamps : {false, true}) {
      const std::string family = join({"funnelshift_", left ? "l" : "r", clamps ? "c" : ""});
      add_row(rows, kRareIntrinsic, family, kU32, kU32, {{kU32}, {kU32}, bit_count(32)}, call_text("__" + family, 3),
              [=](In in) { return funnel_shift(in[0], in[1], in[2], left, clamps); });
    }
  }
}

void add_sums(Rows& rows, Scalar type) {
  const bool with_sign = is_signed(type);
  const std::string prefix = with_sign ? "__" : "__u";
  add_uniform(rows, kRareIntrinsic, "hadd", type, 2, call_text(prefix + "hadd", 2),
              [type](In in) -> Word { return (value_of(in[0], type) + value_of(in[1], type)) >> 1; });
  add_uniform(rows, kRareIntrinsic, "rhadd", type, 2, call_text(prefix + "rhadd", 2),
              [type](In in) -> Word { return (value_of(in[0], type) + value_of(in[1], type) + 1) >> 1; });
  add_row(rows, kCommonIntrinsic, "sad", type, kU32, {{type}, {type}, {kU32}}, call_text(prefix + "sad", 3),
          sum_of_difference(type));
  const Traits dot = {Feature::kIntrinsics, 2, {.arch = 61}};
  add_uniform(rows, dot, "dp4a", type, 3, call_text("__dp4a", 3), dot_product(8, with_sign, with_sign, 0));
  add_uniform(rows, dot, "dp2a_lo", type, 3, call_text("__dp2a_lo", 3), dot_product(16, with_sign, with_sign, 0));
  add_uniform(rows, dot, "dp2a_hi", type, 3, call_text("__dp2a_hi", 3), dot_product(16, with_sign, with_sign, 2));
}

}  // namespace

void add_intrinsics(Rows& rows) {
  for (const int bits : {32, 64}) add_bit_counts(rows, bits);
  add_byte_moves(rows);
  add_funnel_shifts(rows);
  for (const Scalar type : {kI32, kU32}) add_sums(rows, type);
  add_row(rows, {Feature::kIntrinsics}, "fns", kU32, kU32,
          {{kU32}, {kU32, Domain::range(0, 31), 31}, {kI32, Domain::range(-32, 32), 8}}, call_text("__fns", 3),
          nth_set_bit);
}

}  // namespace warpdiff::ops
