// Arithmetic and comparisons on half and bfloat16.
#include "generator/ops/half.h"

#include "generator/ir/float_bits.h"
#include "generator/ops/bit_fields.h"
#include "generator/ops/ptx_floats.h"

namespace warpdiff::ops {
namespace {

using HalfArithmetic = double (*)(double, double, double);

// a * b + c, with its last bit set if it is inexact, so that rounding it again gives what one rounding would.
double fused_to_odd(double a, double b, double c) {
  const double product = a * b;
  const double sum = product + c;
  const double part_of_c = sum - product;
  const double error = (product - (sum - part_of_c)) + (c - part_of_c);
  if (!std::isfinite(sum) || error == 0 || (std::bit_cast<Word>(sum) & 1) != 0) return sum;
  return std::nextafter(sum, error > 0 ? INFINITY : -INFINITY);
}

Evaluator on_each_half(const FloatFormat& format, HalfArithmetic compute) {
  return fieldwise(16, false, [&format, compute](Wide a, Wide b, Wide c) {
    return encode(format, compute(decode(format, a), decode(format, b), decode(format, c)));
  });
}

// Every operation names its rounding, or ptxas could fuse a product with a sum.
void add_arithmetic_on(Rows& rows, const FloatFormat& format, Scalar type) {
  const std::string suffix = "." + half_type(format, type);
  const auto add = [&](const std::string& stem, size_t arity, int arch, HalfArithmetic compute,
                       std::string text = {}) -> Op& {
    if (text.empty()) text = instruction(stem + suffix, arity);
    return add_half_row(rows, format, arch, stem + suffix, type, {arity, numbers(format, type)}, std::move(text),
                        on_each_half(format, compute));
  };
  add("add.rn", 2, 0, [](double a, double b, double) { return a + b; }).weight = 2;
  add("sub.rn", 2, 0, [](double a, double b, double) { return a - b; });
  add("mul.rn", 2, 0, [](double a, double b, double) { return a * b; }).weight = 2;
  add("fma.rn", 3, 0, fused_to_odd).weight = 2;
  add("neg", 1, 0, [](double a, double, double) { return -a; }).weight = 2;
  add("abs", 1, 0, [](double a, double, double) { return std::abs(a); }).weight = 2;
  add("min", 2, 80, [](double a, double b, double) { return ptx_minimum(a, b); });
  add("max", 2, 80, [](double a, double b, double) { return ptx_maximum(a, b); });
  add("max.NaN", 2, 80, [](double a, double b, double) { return std::isunordered(a, b) ? NAN : ptx_maximum(a, b); });
  // Only stored programs have it.
  add(
      "fma.abs.neg", 3, 0, [](double a, double b, double c) { return fused_to_odd(std::abs(a), b, -c); },
      join({"{ .reg .b", std::to_string(bits_of(type)), " s, t; abs", suffix, " s, %1; neg", suffix, " t, %3; fma.rn",
            suffix, " %0, s, %2, t; }"}))
      .weight = 0;
}

// It shows the sign of a NaN, so its operands are plain bits.
void add_least_magnitude(Rows& rows, const FloatFormat& format, Scalar type) {
  const std::string opcode = "min.xorsign.abs." + half_type(format, type);
  add_half_row(rows, format, 86, opcode, type, {{type}, {type}}, instruction(opcode, 2),
               fieldwise(16, false, [&format](Wide a, Wide b, Wide) {
                 const double least = ptx_minimum(std::abs(decode(format, a)), std::abs(decode(format, b)));
                 return encode(format, ((a ^ b) & format.sign_bit()) != 0 ? -least : least);
               }));
}

void add_clamping(Rows& rows, const FloatFormat& format, Scalar type) {
  const auto add = [&](std::string_view stem, size_t arity, int arch, HalfArithmetic compute) {
    const std::string opcode = join({stem, ".", half_type(format, type)});
    add_ptx(rows, half_traits(format, arch), ptx_family(opcode), type, {arity, numbers(format, type)},
            with_unsigned_zeros(instruction(opcode, arity), format, type), on_each_half(format, compute));
  };
  add("fma.rn.relu", 3, 80, [](double a, double b, double c) {
    const double sum = fused_to_odd(a, b, c);
    return sum <= 0 ? 0 : sum;
  });
  if (&format != &kF16) return;
  add("add.rn.sat", 2, 0, [](double a, double b, double) { return saturated(a + b); });
  add("mul.rn.sat", 2, 0, [](double a, double b, double) { return saturated(a * b); });
  add("fma.rn.sat", 3, 0, [](double a, double b, double c) { return saturated(fused_to_odd(a, b, c)); });
}

void add_comparisons_of(Rows& rows, const FloatFormat& format) {
  const Traits traits = half_traits(format);
  const Operand single = numbers(format, kU16);
  const Operand pair = numbers(format, kU32);
  const auto each = [&format](std::string_view name, Word if_true) {
    return fieldwise(16, false, [&format, if_true, holds = float_comparison(name)](Wide a, Wide b, Wide) {
      return holds(decode(format, a), decode(format, b)) ? if_true : 0;
    });
  };
  for (const std::string_view name : {"lt", "eq", "geu"}) {
    const std::string opcode = join({"setp.", name, ".", format.name});
    add_ptx(rows, traits, ptx_family(opcode), kBool, {single, single}, {predicate_from(opcode + " p, %1, %2")},
            each(name, 1));
  }
  const std::string both = join({"setp.le.", format.name, "x2"});
  add_ptx(rows, traits, ptx_family(both), kBool, {pair, pair},
          {predicate_from(join({".reg .pred q; ", both, " p|q, %1, %2; not.pred q, q; and.pred p, p, q"}))},
          [holds = each("le", 1)](In in) -> Word { return holds(in) == 1; });
  const std::string mask = join({"set.ge.u32.", format.name, "x2"});
  add_ptx(rows, traits, ptx_family(mask), kU32, {pair, pair}, {instruction(mask, 2)}, each("ge", 0xffff));
  const std::string paired_ones = join({"set.neu.", format.name, "x2.", format.name, "x2"});
  add_half_row(rows, format, 0, paired_ones, kU32, {pair, pair}, instruction(paired_ones, 2),
               each("neu", encode(format, 1)));
  const std::string one = join({"set.gt.", format.name, ".f16"});
  add_half_row(rows, format, 0, one, kU16, {2, numbers(kF16, kU16)}, instruction(one, 2),
               [&format](In in) { return encode(format, decode(kF16, in[0]) > decode(kF16, in[1]) ? 1 : 0); });
}

// ptxas folds these into the operands of the next instruction.
void add_moves_of(Rows& rows, const FloatFormat& format) {
  const Operand single = numbers(format, kU16);
  const Operand pair = numbers(format, kU32);
  const auto add = [&](std::string_view name, Scalar result, std::vector<Operand> operands, std::string text,
                       Word (*move)(In)) {
    const Evaluator canonical = on_each_half(format, [](double a, double, double) { return a; });
    add_half_row(rows, format, 0, join({name, ".", format.name}), result, std::move(operands), std::move(text),
                 [=](In in) { return canonical({move(in)}); });
  };
  const auto unpacked = [](std::string_view move) {
    return join({"{ .reg .b16 low, high; mov.b32 {low, high}, %1; ", move, "; }"});
  };
  add("low", kU16, {pair}, unpacked("mov.b16 %0, low"), [](In in) { return in[0]; });
  add("high", kU16, {pair}, unpacked("mov.b16 %0, high"), [](In in) { return in[0] >> 16; });
  add("swap", kU32, {pair}, unpacked("mov.b32 %0, {high, low}"), [](In in) { return in[0] << 16 | in[0] >> 16; });
  add("both", kU32, {single}, "mov.b32 %0, {%1, %1};", [](In in) { return in[0] << 16 | in[0]; });
  add("pack", kU32, {single, single}, "mov.b32 %0, {%1, %2};", [](In in) { return in[1] << 16 | in[0]; });
  add("selp", kU16, {single, single, {kBool}}, "{ .reg .pred p; setp.ne.u32 p, %3, 0; selp.b16 %0, %1, %2, p; }",
      [](In in) { return in[2] != 0 ? in[0] : in[1]; });
}

}  // namespace

void add_half(Rows& rows) {
  for (const FloatFormat* format : kHalfFormats) {
    for (const Scalar type : {kU16, kU32}) {
      add_arithmetic_on(rows, *format, type);
      add_least_magnitude(rows, *format, type);
      add_clamping(rows, *format, type);
    }
    add_comparisons_of(rows, *format);
    add_moves_of(rows, *format);
  }
}

}  // namespace warpdiff::ops
