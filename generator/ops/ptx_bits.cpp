// Inline PTX that moves, masks and finds bits.
#include <fmt/format.h>

#include <bit>

#include "generator/ops/bit_fields.h"
#include "generator/ops/inline_ptx.h"

namespace warpdiff::ops {
namespace {

constexpr Traits kVolta = {Feature::kPtx, 1, {.arch = 70}};

// A position or length for bfe and bfi.
Operand field_bound(Scalar type) { return {kU32, Domain::range(0, 255), bits_of(type) + 1}; }

Word ones(Word count) { return low_mask(static_cast<int>(std::min<Word>(count, 64))); }
Word shifted_up(Word value, Word count) { return count < 64 ? value << count : 0; }
Word shifted_down(Word value, Scalar type, Word count) { return value_of(value, type) >> std::min<Word>(count, 64); }

Word low_field(Word value, Word length, bool with_sign) {
  return length == 0 ? 0 : extend(value, static_cast<int>(std::min<Word>(length, 64)), with_sign);
}

Word look_up_bits(In in) {
  Word result = 0;
  for (int entry = 0; entry < 8; ++entry) {
    const auto matching = [&](size_t operand, int bit) { return (entry & bit) != 0 ? in[operand] : ~in[operand]; };
    if (field(in[3], entry, 1) != 0) result |= matching(0, 4) & matching(1, 2) & matching(2, 1);
  }
  return result;
}

void add_lookup_and_not(Rows& rows) {
  const Operand table = {kU32, {Domain::Kind::kRange, 0, 255, true}, 255};
  add_bit_instruction(rows, {Feature::kPtx, 4}, "lop3", {{kU32}, {kU32}, {kU32}, table}, look_up_bits);
  add_ptx(rows, {Feature::kPtx, 2, {.arch = 70, .toolkit = 1202}}, "ptx_lop3_or", kBool,
          {{kU32}, {kU32}, {kU32}, table, {kBool}},
          {predicate_from(".reg .b32 t; setp.ne.u32 p, %5, 0; lop3.or.b32 t|p, %1, %2, %3, %4, p")},
          [](In in) -> Word { return truncate(look_up_bits(in), kU32) != 0 || in[4] != 0; });
  add_bit_instruction(rows, kRarePtx, "cnot", {{kU64}}, [](In in) -> Word { return in[0] == 0; });
  add_bit_instruction(rows, kCommonPtx, "cnot", {{kU32}}, [](In in) -> Word { return in[0] == 0; });
  add_bit_instruction(rows, kCommonPtx, "not", {{kU32}}, op_evaluator(rows, "not.u32"));
  add_bit_instruction(rows, kRarePtx, "xor", {{kU32}, {kU32}}, op_evaluator(rows, "xor.u32"));
}

void add_permutes(Rows& rows) {
  struct Mode {
    std::string_view name;
    Word selectors;  // The four ordinary selectors among which the low two bits choose.
  };
  const std::vector<Operand> operands(3, {kU32});
  add_bit_instruction(rows, {Feature::kPtx, 4}, "prmt", operands,
                      [](In in) { return permute_bytes(in[0], in[1], in[2]); });
  for (const Mode mode :
       {Mode{"f4e", 0x6543'5432'4321'3210}, Mode{"b4e", 0x0123'7012'6701'5670}, Mode{"rc8", 0x3333'2222'1111'0000},
        Mode{"ecl", 0x3333'3222'3211'3210}, Mode{"ecr", 0x3210'2210'1110'0000}, Mode{"rc16", 0x3232'1010'3232'1010}}) {
    add_ptx(rows, kRarePtx, join({"ptx_prmt_", mode.name}), kU32, operands,
            {instruction(join({"prmt.b32.", mode.name}), 3)},
            [mode](In in) { return permute_bytes(in[0], in[1], field(mode.selectors, in[2] % 4, 16)); });
  }
}

// Unlike those of C++, these are defined for any count.
void add_shifts(Rows& rows) {
  for (const Scalar type : {kI16, kU16, kI32, kU32, kI64, kU64}) {
    const std::vector<Operand> operands = {{type}, bit_count(bits_of(type))};
    const auto down = [type](In in) { return shifted_down(in[0], type, in[1]); };
    allow_extra_precision(add_instruction(rows, kCommonPtx, "shr", type, operands, down), down);
    if (is_signed(type)) continue;
    Op& up = add_bit_instruction(rows, kCommonPtx, "shl", operands, [](In in) { return shifted_up(in[0], in[1]); });
    allow_extra_precision(up, [](In in) { return in[0] << std::min<Word>(in[1], 16); });
  }
}

void add_fields(Rows& rows, Scalar type) {
  const Operand bound = field_bound(type);
  add_instruction(rows, kCommonPtx, "bfe", type, {{type}, bound, bound},
                  [type](In in) { return low_field(shifted_down(in[0], type, in[1]), in[2], is_signed(type)); });
  if (is_signed(type)) return;
  add_bit_instruction(rows, kCommonPtx, "bfi", {{type}, {type}, bound, bound}, [](In in) {
    const Word mask = shifted_up(ones(in[3]), in[2]);
    return (shifted_up(in[0], in[2]) & mask) | (in[1] & ~mask);
  });
}

// The highest bit that differs from the sign, or the shift that would bring it to the top; all ones if there is none.
void add_bit_finder(Rows& rows, Scalar type, bool as_shift) {
  add_instruction(rows, kRarePtx, as_shift ? "bfind.shiftamt" : "bfind", kU32, {{type}}, [=](In in) -> Word {
    const Wide value = value_of(in[0], type);
    const auto width = static_cast<int>(std::bit_width(static_cast<Word>(value < 0 ? ~value : value)));
    return as_shift && width > 0 ? bits_of(type) - width : width - 1;
  });
}

void add_with_count_mode(Rows& rows, bool clamps) {
  const std::string mode = clamps ? ".clamp" : ".wrap";
  const auto count = [clamps](Word value) { return clamps ? std::min<Word>(value, 32) : value & 31; };
  add_bit_instruction(rows, kVolta, "bmsk" + mode, {bit_count(32), bit_count(32)},
                      [=](In in) { return ones(count(in[1])) << count(in[0]); });
  for (const Scalar type : {kI32, kU32}) {
    add_instruction(rows, kVolta, "szext" + mode, type, {{type}, bit_count(32)},
                    [=](In in) { return low_field(in[0], count(in[1]), is_signed(type)); });
  }
  for (const bool left : {true, false}) {
    add_bit_instruction(rows, kCommonPtx, (left ? "shf.l" : "shf.r") + mode, {{kU32}, {kU32}, bit_count(32)},
                        [=](In in) { return funnel_shift(in[0], in[1], in[2], left, clamps); });
  }
}

void add_pack(Rows& rows, Scalar whole) {
  const int bits = bits_of(whole) / 2;
  const Scalar half = integer_type(bits, false);
  const std::string move = "mov.b" + std::to_string(2 * bits);
  add_ptx(rows, kRarePtx, "ptx_pack", whole, {{half}, {half}}, {move + " %0, {%1, %2};"},
          [bits](In in) { return in[1] << bits | in[0]; });
  add_ptx(rows, kRarePtx, "ptx_high", half, {{whole}},
          {fmt::format("{{ .reg .b{} t; {} {{t, %0}}, %1; }}", bits, move)}, [bits](In in) { return in[0] >> bits; });
  add_ptx(
      rows, kRarePtx, "ptx_shuffle_quarters", whole, {{whole}},
      {fmt::format("{{ .reg .b{0} q<4>; {1} {{q0, q1, q2, q3}}, %1; {1} %0, {{q3, q1, q0, q1}}; }}", bits / 2, move)},
      [quarter = bits / 2](In in) {
        Word result = 0;
        for (const int index : {1, 0, 1, 3}) result = result << quarter | field(in[0], index, quarter);
        return result;
      });
}

}  // namespace

void add_ptx_bits(Rows& rows) {
  add_lookup_and_not(rows);
  add_permutes(rows);
  add_shifts(rows);
  for (const Scalar type : {kI32, kU32, kI64, kU64}) {
    add_fields(rows, type);
    add_bit_finder(rows, type, false);
    if (bits_of(type) == 32) add_bit_finder(rows, type, true);
  }
  for (const bool clamps : {false, true}) add_with_count_mode(rows, clamps);
  for (const Scalar whole : {kU32, kU64}) add_pack(rows, whole);
}

}  // namespace warpdiff::ops
