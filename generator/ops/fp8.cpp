// Conversions of pairs to and from the 8-bit floats, and of pairs of floats to the 16-bit ones.
#include <fmt/core.h>

#include "generator/ir/float_bits.h"
#include "generator/ops/inline_ptx.h"

namespace warpdiff::ops {
namespace {

constexpr Target kFp8Needs = {.arch = 89, .toolkit = 1201};

struct PairConversion {
  const FloatFormat* to;
  Narrowing narrowing;
  bool relu;

  [[nodiscard]] Scalar result() const { return integer_type(2 * to->bits, false); }

  // Without the source's type.
  [[nodiscard]] std::string opcode() const {
    return join({narrowing.toward_zero ? "cvt.rz" : "cvt.rn", narrowing.saturates ? ".satfinite" : "",
                 relu ? ".relu." : ".", to->name, "x2"});
  }

  [[nodiscard]] Word convert(double high, double low) const {
    const auto one = [this](double value) { return encode(*to, relu && value <= 0 ? 0 : value, narrowing); };
    return one(high) << to->bits | one(low);
  }
};

Assembly assembly_of(const PairConversion& conversion, std::string_view opcode, size_t arity) {
  const auto filtered = conversion.relu ? with_unsigned_zeros : with_canonical_nans;
  return filtered(instruction(opcode, arity), *conversion.to, conversion.result());
}

void add_from_two_floats(Rows& rows, const PairConversion& conversion, const Target& needs) {
  const std::string opcode = conversion.opcode();
  add_ptx(rows, {Feature::kFp8, 1, needs}, ptx_family(opcode), conversion.result(), {{kF32}, {kF32}},
          assembly_of(conversion, opcode + ".f32", 2),
          [=](In in) { return conversion.convert(to_real(in[0], kF32), to_real(in[1], kF32)); });
}

void add_from_pair(Rows& rows, const PairConversion& conversion, const FloatFormat& from) {
  const std::string opcode = join({conversion.opcode(), ".", from.name, "x2"});
  add_ptx(rows, {Feature::kFp8, 1, kFp8Needs}, ptx_family(opcode), conversion.result(),
          {numbers(from, integer_type(2 * from.bits, false))}, assembly_of(conversion, opcode, 1),
          [=](In in) { return conversion.convert(decode(from, in[0] >> from.bits), decode(from, in[0])); });
}

void add_8_bit_pairs(Rows& rows, const FloatFormat& format, bool relu) {
  const PairConversion narrow = {&format, {.saturates = true}, relu};
  add_from_two_floats(rows, narrow, kFp8Needs);
  add_from_pair(rows, narrow, kF16);
  add_from_pair(rows, {&kF16, {}, relu}, format);
}

void add_16_bit_pairs(Rows& rows, const FloatFormat& format, bool relu) {
  for (const bool toward_zero : {false, true}) {
    for (const bool saturates : {false, true}) {
      if (!relu && !toward_zero && !saturates) continue;  // half_conversions.cpp has the plain form.
      add_from_two_floats(rows, {&format, {toward_zero, saturates}, relu},
                          {.arch = 80, .toolkit = saturates ? 1201 : 0});
    }
  }
}

}  // namespace

void add_fp8(Rows& rows) {
  for (const bool relu : {false, true}) {
    for (const FloatFormat* format : {&kE4m3, &kE5m2}) add_8_bit_pairs(rows, *format, relu);
    for (const FloatFormat* format : {&kF16, &kBf16}) add_16_bit_pairs(rows, *format, relu);
  }
}

}  // namespace warpdiff::ops
