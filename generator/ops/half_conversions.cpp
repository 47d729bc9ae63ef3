// Conversions to and from half and bfloat16.
#include "generator/ir/float_bits.h"
#include "generator/ops/half.h"
#include "generator/ops/ptx_floats.h"

namespace warpdiff::ops {
namespace {

void add_conversions_to(Rows& rows, const FloatFormat& format) {
  const auto from_float = [&format](Word bits, bool toward_zero) {
    return encode(format, to_real(bits, kF32), {.toward_zero = toward_zero});
  };
  for (const bool toward_zero : {false, true}) {
    const std::string opcode = join({toward_zero ? "cvt.rz." : "cvt.rn.", format.name});
    add_half_row(rows, format, 0, opcode, kU16, {{kF32}}, instruction(opcode + ".f32", 1),
                 [=](In in) { return from_float(in[0], toward_zero); });
  }
  const std::string paired = join({"cvt.rn.", format.name, "x2"});
  add_half_row(rows, format, 80, paired, kU32, {{kF32}, {kF32}}, instruction(paired + ".f32", 2),
               [=](In in) { return from_float(in[0], false) << 16 | from_float(in[1], false); });
  const std::string opcode = join({"cvt.rn.", format.name});
  for (const Scalar from : {kI32, kU32, kI16, kF64}) {
    add_half_row(rows, format, 0, opcode, kU16, {{from}}, instruction(join({opcode, ".", ptx_type(from)}), 1),
                 [&format, from](In in) {
                   return encode(format,
                                 is_float(from) ? to_real(in[0], from) : static_cast<double>(value_of(in[0], from)));
                 });
  }
}

void add_conversions_from(Rows& rows, const FloatFormat& format) {
  const std::vector<Operand> single = {numbers(format, kU16)};
  const auto add = [&](const std::string& opcode, Scalar result, Evaluator evaluate) -> Op& {
    return add_ptx(rows, half_traits(format), ptx_family(opcode), result, single, {instruction(opcode, 1)},
                   std::move(evaluate));
  };
  for (const Scalar to : {kF32, kF64}) {
    add(join({"cvt.", ptx_type(to), ".", format.name}), to, [&format, to](In in) {
      return from_real(decode(format, in[0]), to);
    }).weight = to == kF32 ? 2 : 1;
  }
  for (const auto& [rounding, to] : {std::pair{kToZero, kI32}, {kToNearest, kU32}, {kDown, kI16}}) {
    add(join({"cvt.", rounding.name, ".", ptx_type(to), ".", format.name}), to,
        [&format, round = rounding.round, type = to](In in) { return clamped(round(decode(format, in[0])), type); });
  }
  const std::string whole = join({"cvt.", kUp.name, ".", format.name, ".", format.name});
  add_half_row(rows, format, 0, whole, kU16, single, instruction(whole, 1),
               [&format](In in) { return encode(format, kUp.round(decode(format, in[0]))); });
  const FloatFormat& other = &format == &kF16 ? kBf16 : kF16;
  const std::string across = join({"cvt.rn.", other.name, ".", format.name});
  add_half_row(rows, other, 90, across, kU16, single, instruction(across, 1),
               [&format, &other](In in) { return encode(other, decode(format, in[0])); });
}

}  // namespace

void add_half_conversions(Rows& rows) {
  for (const FloatFormat* format : kHalfFormats) {
    add_conversions_to(rows, *format);
    add_conversions_from(rows, *format);
  }
}

}  // namespace warpdiff::ops
