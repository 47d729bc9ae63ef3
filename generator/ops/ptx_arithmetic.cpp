// Inline PTX arithmetic. Even the plain instructions earn their rows: the optimiser cannot tidy them, so ptxas meets
// sequences that C++ never gives it.
#include "generator/ops/bit_fields.h"
#include "generator/ops/inline_ptx.h"

namespace warpdiff::ops {
namespace {

std::vector<Operand> all_of(Scalar type, size_t arity) { return {arity, Operand{type}}; }

// An instruction that means the same as an earlier row.
Op& add_twin(Rows& rows, std::string_view opcode, std::string_view family, Scalar type, size_t arity) {
  Op& op = add_instruction(rows, kCommonPtx, opcode, type, all_of(type, arity),
                           op_evaluator(rows, join({family, ".", info(type).name})));
  allow_extra_precision(op, op_evaluator(rows, join({family, ".i32"})));
  return op;
}

// `exact` must not truncate its result.
void add_promotable(Rows& rows, const Traits& traits, std::string_view opcode, Scalar type, size_t arity,
                    const Evaluator& exact) {
  allow_extra_precision(add_instruction(rows, traits, opcode, type, all_of(type, arity), exact), exact);
}

void add_plain(Rows& rows, Scalar type) {
  add_twin(rows, "min", "min", type, 2);
  add_twin(rows, "max", "max", type, 2);
  if (!is_signed(type)) return;
  add_twin(rows, "add", "add", type, 2);
  add_twin(rows, "sub", "sub", type, 2);
  for (const std::string_view name : {"neg", "abs"}) {
    Op& op = add_twin(rows, name, name, type, 1);
    if (type == kI32) op.ambiguity = negated_minimum();
  }
}

// The product of the low `bits` of two operands, less its low `dropped` bits, plus a third operand if there is one.
Evaluator product(Scalar type, int bits, int dropped, bool adds) {
  return [=, with_sign = is_signed(type)](In in) -> Word {
    const auto exact = static_cast<unsigned __int128>(extend(in[0], bits, with_sign)) * extend(in[1], bits, with_sign);
    return (exact >> dropped) + (adds ? in[2] : 0);
  };
}

void add_multiplies(Rows& rows, Scalar type) {
  const int bits = bits_of(type);
  if (is_signed(type)) add_promotable(rows, kCommonPtx, "mad.lo", type, 3, product(type, bits, 0, true));
  if (bits == 16) {
    add_promotable(rows, kRarePtx, "mul.hi", type, 2, product(type, bits, bits, false));
  } else {
    add_instruction(rows, kCommonPtx, "mad.hi", type, all_of(type, 3), product(type, bits, bits, true));
  }
  if (bits == 64) return;
  const Scalar wide = integer_type(2 * bits, is_signed(type));
  add_instruction(rows, kRarePtx, "mul.wide", wide, all_of(type, 2), product(type, bits, 0, false));
  add_instruction(rows, kRarePtx, "mad.wide", wide, {{type}, {type}, {wide}}, product(type, bits, 0, true));
}

Ambiguity beyond_24_bits(Scalar type) {
  return {
      "A factor of PTX's mul24 or mad24 does not fit in 24 bits. The PTX manual defines them only for those that do.",
      [type](In in) {
        const auto fits = [type](Word factor) { return extend(factor, 24, is_signed(type)) == value_of(factor, type); };
        return !fits(in[0]) || !fits(in[1]);
      }};
}

void add_24_bit(Rows& rows, Scalar type) {
  const auto add = [&](std::string_view opcode, int dropped, bool adds) {
    Op& op =
        add_instruction(rows, kRarePtx, opcode, type, all_of(type, adds ? 3 : 2), product(type, 24, dropped, adds));
    op.ambiguity = beyond_24_bits(type);
  };
  add("mul24.hi", 16, false);
  add("mad24.lo", 0, true);
  add("mad24.hi", 16, true);
}

void add_saturating(Rows& rows) {
  const auto add = [&](std::string_view opcode, size_t arity, Wide (*compute)(Wide, Wide, Wide)) {
    add_instruction(rows, arity == 2 ? kCommonPtx : kRarePtx, opcode, kI32, all_of(kI32, arity),
                    fieldwise(32, true, [=](Wide a, Wide b, Wide c) { return saturate(compute(a, b, c), 32, true); }));
  };
  add("add.sat", 2, [](Wide a, Wide b, Wide) { return a + b; });
  add("sub.sat", 2, [](Wide a, Wide b, Wide) { return a - b; });
  add("mad.hi.sat", 3, [](Wide a, Wide b, Wide c) { return (a * b >> 32) + c; });
}

void add_paired(Rows& rows) {
  const auto add = [&](std::string_view opcode, std::string_view twin) {
    add_ptx(rows, {Feature::kPtx, 1, {.arch = 90}}, ptx_family(opcode), kU32, all_of(kU32, 2), {instruction(opcode, 2)},
            op_evaluator(rows, twin));
  };
  add("add.s16x2", "vadd2.u32");
  add("min.s16x2", "vmins2.u32");
  add("max.u16x2", "vmaxu2.u32");
}

// The intrinsics cover the forms whose operands have one sign.
void add_mixed_dot_products(Rows& rows) {
  const auto add = [&](std::string_view opcode, Evaluator evaluate) {
    add_ptx(rows, {Feature::kPtx, 1, {.arch = 61}}, ptx_family(opcode), kI32, all_of(kI32, 3), {instruction(opcode, 3)},
            std::move(evaluate));
  };
  add("dp4a.u32.s32", dot_product(8, false, true, 0));
  add("dp4a.s32.u32", dot_product(8, true, false, 0));
  add("dp2a.lo.s32.u32", dot_product(16, true, false, 0));
  add("dp2a.hi.u32.s32", dot_product(16, false, true, 2));
}

// The carry flag does not outlive an asm statement, so each row holds a whole chain and gives its last word.
void add_carry_chains(Rows& rows, Scalar type) {
  using Bits = unsigned __int128;
  const int bits = bits_of(type);
  const std::string suffix = "." + ptx_type(type);
  const auto add = [&](std::string_view family, std::initializer_list<std::string_view> steps, Evaluator evaluate) {
    std::string text = join({"{ .reg ", suffix, " t; "});
    for (const std::string_view step : steps) text += std::string(step).insert(step.find(' '), suffix) + "; ";
    add_ptx(rows, kCommonPtx, family, type, all_of(type, 4), {text + "}"}, std::move(evaluate));
  };
  add("ptx_addc", {"add.cc t, %1, %2", "addc %0, %3, %4"},
      [bits](In in) -> Word { return in[2] + in[3] + ((Bits{in[0]} + in[1]) >> bits); });
  add("ptx_subc", {"sub.cc t, %1, %2", "subc %0, %3, %4"},
      [](In in) -> Word { return in[2] - in[3] - (in[0] < in[1] ? 1 : 0); });
  add("ptx_madc", {"mad.lo.cc t, %1, %2, %3", "madc.hi %0, %1, %2, %4"}, [=](In in) -> Word {
    return ((static_cast<Bits>(value_of(in[0], type)) * value_of(in[1], type) + in[2]) >> bits) + in[3];
  });
  add("ptx_madc_lo", {"add.cc t, %3, %4", "madc.lo %0, %1, %2, t"},
      [bits](In in) -> Word { return in[0] * in[1] + in[2] + in[3] + ((Bits{in[2]} + in[3]) >> bits); });
  if (type != kU32) return;
  add("ptx_addc_cc", {"add.cc t, %1, %2", "addc.cc t, %3, %4", "addc %0, t, 0"}, [](In in) {
    const Word middle = in[2] + in[3] + ((in[0] + in[1]) >> 32);
    return middle + (middle >> 32);
  });
  add("ptx_subc_cc", {"sub.cc t, %1, %2", "subc.cc t, %3, %4", "subc %0, t, 0"}, [](In in) {
    const Word middle = in[2] - in[3] - (in[0] < in[1] ? 1 : 0);
    return middle - (middle >> 63);
  });
  add("ptx_mad_hi_cc", {"mad.hi.cc t, %1, %2, %3", "addc %0, t, %4"}, [](In in) {
    const Word sum = (in[0] * in[1] >> 32) + in[2];
    return sum + in[3] + (sum >> 32);
  });
}

// Its operand is the low bits of a 32-bit register.
void add_chopping_conversion(Rows& rows, Scalar to, Scalar from) {
  const std::string opcode = join({"cvt.", ptx_type(to), ".", ptx_type(from)});
  add_ptx(rows, kRarePtx, ptx_family(opcode), register_for(to), {{kU32}}, {instruction(opcode, 1)},
          [=](In in) -> Word { return value_of(value_of(in[0], from), to); });
}

void add_saturating_conversion(Rows& rows, Scalar to, Scalar from) {
  add_instruction(rows, kRarePtx, "cvt.sat." + ptx_type(to), register_for(to), {{from}},
                  [=](In in) -> Word { return saturate(value_of(in[0], from), bits_of(to), is_signed(to)); });
}

void add_packing_conversion(Rows& rows, int bits, bool with_sign) {
  const std::string opcode = join({"cvt.pack.sat.", with_sign ? "s" : "u", std::to_string(bits)});
  std::vector<Operand> operands = all_of(kI32, 2);
  if (bits < 16) operands.push_back({kU32});
  const Assembly assembly = {instruction(opcode + (bits < 16 ? ".s32.b32" : ".s32"), operands.size())};
  add_ptx(rows, {Feature::kPtx, 1, {.arch = 75}}, ptx_family(opcode), kU32, operands, assembly, [=](In in) {
    const auto part = [&](Word value) -> Word {
      return saturate(value_of(value, kI32), bits, with_sign) & low_mask(bits);
    };
    return (in[2] << bits | part(in[0])) << bits | part(in[1]);
  });
}

void add_conversion_instructions(Rows& rows) {
  for (const Scalar to : {kI8, kU8, kI16, kU16, kU32}) add_saturating_conversion(rows, to, kI32);
  add_saturating_conversion(rows, kI32, kU32);
  for (const Scalar to : {kI32, kU32}) add_saturating_conversion(rows, to, kI64);
  add_instruction(rows, kCommonPtx, "cvt.s32", kI32, {{kI16}}, op_evaluator(rows, "cvt.i32.i16"));
  add_instruction(rows, kCommonPtx, "cvt.u32", kU32, {{kU16}}, op_evaluator(rows, "cvt.u32.u16"));
  for (const Scalar to : {kI8, kU8, kU16}) add_saturating_conversion(rows, to, kU32);
  for (const Scalar to : {kI8, kU8}) add_saturating_conversion(rows, to, kI16);
  for (const Scalar to : {kI16, kU64}) add_saturating_conversion(rows, to, kI64);
  for (const Scalar to : {kU32, kI64}) add_saturating_conversion(rows, to, kU64);
  add_saturating_conversion(rows, kU64, kI32);
  add_chopping_conversion(rows, kI32, kI8);
  add_chopping_conversion(rows, kU16, kI8);
  add_chopping_conversion(rows, kI16, kU32);
  add_chopping_conversion(rows, kU64, kI16);
  for (const int bits : {16, 8, 4, 2}) {
    for (const bool with_sign : {false, true}) add_packing_conversion(rows, bits, with_sign);
  }
}

}  // namespace

void add_ptx_arithmetic(Rows& rows) {
  for (const Scalar type : {kI16, kU16, kI32, kU32}) add_plain(rows, type);
  for (const Scalar type : {kI16, kU16, kI32, kU32, kI64, kU64}) add_multiplies(rows, type);
  for (const Scalar type : {kI32, kU32}) add_24_bit(rows, type);
  for (const Scalar type : {kI16, kU64}) add_promotable(rows, kRarePtx, "sad", type, 3, sum_of_difference(type));
  add_saturating(rows);
  add_paired(rows);
  add_mixed_dot_products(rows);
  for (const Scalar type : {kI32, kU32, kU64}) add_carry_chains(rows, type);
  add_conversion_instructions(rows);
}

}  // namespace warpdiff::ops
