// half and bfloat16, single and paired, as bit patterns. cuda_fp16.h takes too long to compile, so these are inline
// PTX.
#include "generator/ir/float_bits.h"
#include "generator/ops/bit_fields.h"
#include "generator/ops/inline_ptx.h"

namespace warpdiff::ops {
namespace {

struct Format : FloatFormat {
  int first_arch;  // That has all of its instructions apart from min, max and the paired conversion.
};

constexpr std::array<Format, 2> kFormats = {{{kF16, 60}, {kBf16, 90}}};

// a * b + c, with its last bit set if it is inexact, so that rounding it again gives what one rounding would.
double fused_to_odd(double a, double b, double c) {
  const double product = a * b;
  const double sum = product + c;
  const double part_of_c = sum - product;
  const double error = (product - (sum - part_of_c)) + (c - part_of_c);
  if (!std::isfinite(sum) || error == 0 || (std::bit_cast<Word>(sum) & 1) != 0) return sum;
  return std::nextafter(sum, error > 0 ? INFINITY : -INFINITY);
}

// -0 is below +0, and a NaN loses to a number.
double smaller(double a, double b) { return std::isnan(a) || b < a || (b == a && std::signbit(b)) ? b : a; }

// Adds a row whose result is one or two numbers of the format, with any NaN made canonical.
void add_half_row(Rows& rows, const Format& format, int arch, std::string_view opcode, Scalar result,
                  std::vector<Operand> operands, std::string text, Evaluator evaluate) {
  add_ptx(rows, {Feature::kHalf, 1, {.arch = std::max(arch, format.first_arch)}}, ptx_family(opcode), result,
          std::move(operands), with_canonical_nans(std::move(text), format, result), std::move(evaluate));
}

// Every operation names its rounding, or ptxas could fuse a product with a sum.
void add_arithmetic_on(Rows& rows, const Format& format, Scalar type) {
  const std::string suffix = join({".", format.name, type == kU32 ? "x2" : ""});
  const auto add = [&](const std::string& stem, size_t arity, int arch, double (*compute)(double, double, double),
                       std::string text = {}) {
    if (text.empty()) text = instruction(stem + suffix, arity);
    add_half_row(rows, format, arch, stem + suffix, type, {arity, Operand{type}}, std::move(text),
                 fieldwise(16, false, [=](Wide a, Wide b, Wide c) {
                   return encode(format, compute(decode(format, a), decode(format, b), decode(format, c)));
                 }));
  };
  add("add.rn", 2, 0, [](double a, double b, double) { return a + b; });
  add("sub.rn", 2, 0, [](double a, double b, double) { return a - b; });
  add("mul.rn", 2, 0, [](double a, double b, double) { return a * b; });
  add("fma.rn", 3, 0, fused_to_odd);
  add("neg", 1, 0, [](double a, double, double) { return -a; });
  add("abs", 1, 0, [](double a, double, double) { return std::abs(a); });
  add("min", 2, 80, [](double a, double b, double) { return smaller(a, b); });
  add("max", 2, 80, [](double a, double b, double) { return -smaller(-a, -b); });
  // Making a NaN canonical keeps two rows apart, so the modifiers that ptxas folds into an operand get a row.
  add(
      "fma.abs.neg", 3, 0, [](double a, double b, double c) { return fused_to_odd(std::abs(a), b, -c); },
      join({"{ .reg .b", std::to_string(bits_of(type)), " s, t; abs", suffix, " s, %1; neg", suffix, " t, %3; fma.rn",
            suffix, " %0, s, %2, t; }"}));
}

void add_conversions_of(Rows& rows, const Format& format) {
  const auto from_float = [format](Word bits, bool toward_zero) {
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
  const std::string from_integer = join({"cvt.rn.", format.name});
  add_half_row(rows, format, 0, from_integer, kU16, {{kI32}}, instruction(from_integer + ".s32", 1),
               [=](In in) { return encode(format, static_cast<double>(to_integer(in[0], kI32))); });
  const std::string widen = join({"cvt.f32.", format.name});
  add_ptx(rows, {Feature::kHalf, 2, {.arch = format.first_arch}}, ptx_family(widen), kF32, {{kU16}},
          {instruction(widen, 1)}, [=](In in) { return from_real(decode(format, in[0]), kF32); });
}

void add_comparisons_of(Rows& rows, const Format& format) {
  const Traits traits = {Feature::kHalf, 1, {.arch = format.first_arch}};
  const std::string single = join({"setp.lt.", format.name});
  add_ptx(rows, traits, ptx_family(single), kBool, {{kU16}, {kU16}},
          {join({"{ .reg .pred p; ", single, " p, %1, %2; selp.u32 %0, 1, 0, p; }"})},
          [=](In in) -> Word { return decode(format, in[0]) < decode(format, in[1]); });
  const std::string paired = join({"set.ge.u32.", format.name, "x2"});
  add_ptx(rows, traits, ptx_family(paired), kU32, {{kU32}, {kU32}}, {instruction(paired, 2)},
          fieldwise(16, false, [=](Wide a, Wide b, Wide) { return decode(format, a) >= decode(format, b) ? -1 : 0; }));
}

}  // namespace

void add_half(Rows& rows) {
  for (const Format& format : kFormats) {
    for (const Scalar type : {kU16, kU32}) add_arithmetic_on(rows, format, type);
    add_conversions_of(rows, format);
    add_comparisons_of(rows, format);
  }
}

}  // namespace warpdiff::ops
