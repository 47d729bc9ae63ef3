// Inline PTX on float and double, for the forms that C++ does not reach.
#include "generator/ops/ptx_floats.h"

#include "generator/ir/float_bits.h"
#include "generator/ops/inline_ptx.h"

namespace warpdiff::ops {
namespace {

void add_extremes(Rows& rows) {
  const auto add = [&](std::string_view opcode, const Traits& traits, const Operand& operand,
                       double (*compute)(double, double)) {
    add_instruction(rows, traits, opcode, operand.type, {operand, operand}, [compute, type = operand.type](In in) {
      return from_real(compute(to_real(in[0], type), to_real(in[1], type)), type);
    });
  };
  for (const Scalar type : {kF32, kF64}) {
    add("min", kCommonPtx, {type}, ptx_minimum);
    add("max", kCommonPtx, {type}, ptx_maximum);
  }
  const Traits ampere = {Feature::kPtx, 2, {.arch = 80}};
  add("min.NaN", ampere, {kF32}, [](double a, double b) { return std::isunordered(a, b) ? NAN : ptx_minimum(a, b); });
  add("max.NaN", ampere, {kF32}, [](double a, double b) { return std::isunordered(a, b) ? NAN : ptx_maximum(a, b); });
  add("max.xorsign.abs", {Feature::kPtx, 2, {.arch = 86}}, {kF32, {Domain::Kind::kNotNan}}, [](double a, double b) {
    const double greatest = std::max(std::abs(a), std::abs(b));
    return std::signbit(a) != std::signbit(b) ? -greatest : greatest;
  });
}

// The manual does not say what .sat makes of -0, and adding +0 hides it.
void add_saturated(Rows& rows, std::string_view opcode, Scalar result, std::string_view twin) {
  const Op twin_row = *std::ranges::find(rows, twin, &Op::name);
  Op& op = add_instruction(rows, kRarePtx, opcode, result, twin_row.operands, [=, plain = twin_row.meaning](In in) {
    return from_real(saturated(to_real(plain(in), result)), result);
  });
  op.cuda += result == kF32 ? " + 0.0f" : " + 0.0";
}

void add_class_tests(Rows& rows, Scalar type) {
  const double least_normal = type == kF32 ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
  const auto add = [&](std::string_view property, bool (*has)(double size, double least_normal)) {
    const std::string opcode = join({"testp.", property});
    add_ptx(rows, kRarePtx, ptx_family(opcode), kBool, {{type}},
            {predicate_from(join({opcode, ".", ptx_type(type), " p, %1"}))},
            [=](In in) -> Word { return has(std::abs(to_real(in[0], type)), least_normal); });
  };
  add("finite", [](double size, double) { return std::isfinite(size); });
  add("infinite", [](double size, double) { return std::isinf(size); });
  add("number", [](double size, double) { return !std::isnan(size); });
  add("subnormal", [](double size, double least) { return size > 0 && size < least; });
}

void add_unordered_comparisons(Rows& rows, Scalar type) {
  for (const std::string_view name : {"ne", "equ", "leu", "gtu", "num", "nan"}) {
    const std::string opcode = join({"setp.", name});
    add_ptx(rows, kRarePtx, ptx_family(opcode), kBool, {{type}, {type}},
            {predicate_from(join({opcode, ".", ptx_type(type), " p, %1, %2"}))},
            [type, holds = float_comparison(name)](In in) -> Word {
              return holds(to_real(in[0], type), to_real(in[1], type));
            });
  }
  add_instruction(rows, kCommonPtx, "set.geu.f32", kF32, {{type}, {type}},
                  [type](In in) { return from_real(to_real(in[0], type) < to_real(in[1], type) ? 0 : 1, kF32); });
}

// Unlike a cast, the instruction clamps. What a NaN gives at 64 bits has changed between manuals.
void add_to_integer_instruction(Rows& rows, const IntegerRounding& rounding, Scalar to, Scalar from) {
  const bool is_wide = bits_of(to) == 64 || from == kF64;
  add_instruction(rows, kRarePtx, join({"cvt.", rounding.name, ".", ptx_type(to)}), register_for(to),
                  {{from, {is_wide ? Domain::Kind::kNotNan : Domain::Kind::kAny}}},
                  [=](In in) { return clamped(rounding.round(to_real(in[0], from)), to); });
}

// The instruction reads only the low bits of its register.
void add_from_narrow_integer(Rows& rows, Scalar to, Scalar from) {
  const std::string opcode = join({"cvt.rn.", ptx_type(to), ".", ptx_type(from)});
  add_ptx(rows, kRarePtx, ptx_family(opcode), to, {{kU32}}, {instruction(opcode, 1)},
          [=](In in) { return from_real(static_cast<double>(value_of(in[0], from)), to); });
}

}  // namespace

void add_ptx_floats(Rows& rows) {
  add_extremes(rows);
  add_saturated(rows, "add.rn.sat", kF32, "add.f32");
  add_saturated(rows, "mul.rn.sat", kF32, "mul.f32");
  add_saturated(rows, "fma.rn.sat", kF32, "fma.f32");
  add_saturated(rows, "cvt.rn.sat.f32", kF32, "cvt.f32.i32");
  add_saturated(rows, "cvt.rn.sat.f32", kF32, "cvt.f32.f64");
  add_saturated(rows, "cvt.sat.f64", kF64, "cvt.f64.f32");
  add_saturated(rows, "cvt.rpi.sat.f32", kF32, "ceil.f32");
  for (const Scalar type : {kF32, kF64}) {
    add_class_tests(rows, type);
    add_unordered_comparisons(rows, type);
  }
  for (const Scalar to : {kI32, kU32, kI8, kU16, kI64}) add_to_integer_instruction(rows, kToZero, to, kF32);
  add_to_integer_instruction(rows, kToNearest, kU8, kF32);
  add_to_integer_instruction(rows, kDown, kI16, kF32);
  add_to_integer_instruction(rows, kUp, kU64, kF32);
  for (const Scalar to : {kI32, kU16}) add_to_integer_instruction(rows, kToZero, to, kF64);
  for (const Scalar from : {kI8, kU8, kI16, kU16}) add_from_narrow_integer(rows, kF32, from);
  add_from_narrow_integer(rows, kF64, kI16);
}

}  // namespace warpdiff::ops
