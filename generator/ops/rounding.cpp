// Float intrinsics with a rounding mode. A mode that the plain operator or cast already has is left to that row,
// except for sums and products, which users write as intrinsics so that they are never fused.
#include <cfenv>

#include "generator/ir/float_bits.h"
#include "generator/ops/rows.h"

namespace warpdiff::ops {
namespace {

constexpr Traits kRounding = {Feature::kRounding, 1};

struct Mode {
  std::string_view suffix;
  int host;
};

constexpr std::array<Mode, 4> kModes = {
    {{"_rn", FE_TONEAREST}, {"_rz", FE_TOWARDZERO}, {"_ru", FE_UPWARD}, {"_rd", FE_DOWNWARD}}};

// The volatile copies keep the host compiler from moving the arithmetic out from between the two calls.
template <typename Source, typename Compute>
auto in_mode(const Mode& mode, const std::array<Source, 3>& operands, Compute compute) {
  const volatile Source a = operands[0];
  const volatile Source b = operands[1];
  const volatile Source c = operands[2];
  std::fesetround(mode.host);
  const volatile auto result = compute(a, b, c);
  std::fesetround(FE_TONEAREST);
  return result;
}

template <typename Real>
void add_arithmetic_in(Rows& rows, Scalar type, const Mode& mode) {
  const auto add = [&](std::string_view stem, std::string_view intrinsic, size_t arity,
                       Real (*compute)(Real, Real, Real)) {
    add_uniform(rows, kRounding, join({stem, mode.suffix}), type, arity,
                call_text(join({intrinsic, mode.suffix}), arity), [=](In in) {
                  const auto real = [&](size_t position) { return static_cast<Real>(to_real(in[position], type)); };
                  return from_real(in_mode<Real>(mode, {real(0), real(1), real(2)}, compute), type);
                });
  };
  const bool single = type == kF32;
  add("rcp", single ? "__frcp" : "__drcp", 1, [](Real a, Real, Real) { return 1 / a; });
  add("add", single ? "__fadd" : "__dadd", 2, [](Real a, Real b, Real) { return a + b; });
  add("mul", single ? "__fmul" : "__dmul", 2, [](Real a, Real b, Real) { return a * b; });
  if (mode.host == FE_TONEAREST) return;
  add("div", single ? "__fdiv" : "__ddiv", 2, [](Real a, Real b, Real) { return a / b; });
  add("sqrt", single ? "__fsqrt" : "__dsqrt", 1, [](Real a, Real, Real) { return std::sqrt(a); });
  add("fma", single ? "__fmaf" : "__fma", 3, [](Real a, Real b, Real c) { return std::fma(a, b, c); });
}

// As the names of the conversion intrinsics spell it.
std::string_view spelling(Scalar type) {
  if (is_float(type)) return info(type).cuda;
  if (bits_of(type) == 32) return is_signed(type) ? "int" : "uint";
  return is_signed(type) ? "ll" : "ull";
}

void add_conversion(Rows& rows, Scalar to, const Operand& from, const Mode& mode, Evaluator evaluate) {
  const std::string family = join({spelling(from.type), "2", spelling(to), mode.suffix});
  add_row(rows, kRounding, family, from.type, to, {from}, call_text("__" + family, 1), std::move(evaluate));
}

void add_to_integer(Rows& rows, Scalar to, Scalar from, const Mode& mode) {
  add_conversion(rows, to, {from, convertible_range(to, from)}, mode, [=](In in) -> Word {
    const double whole =
        in_mode<double>(mode, {to_real(in[0], from)}, [](double a, double, double) { return std::nearbyint(a); });
    return std::abs(whole) <= 0x1p64 ? static_cast<Wide>(whole) : 0;
  });
}

void add_to_float(Rows& rows, Scalar to, Scalar from, const Mode& mode) {
  add_conversion(rows, to, {from}, mode, [=](In in) {
    const long double exact = is_float(from) ? to_real(in[0], from) : static_cast<long double>(value_of(in[0], from));
    return in_mode<long double>(mode, {exact},
                                [to](long double a, long double, long double) { return from_real(a, to); });
  });
}

}  // namespace

void add_rounding(Rows& rows) {
  for (const Mode& mode : kModes) {
    add_arithmetic_in<float>(rows, kF32, mode);
    add_arithmetic_in<double>(rows, kF64, mode);
    for (const Scalar real : {kF32, kF64}) {
      for (const Scalar integer : {kI32, kU32, kI64, kU64}) {
        if (mode.host != FE_TOWARDZERO) add_to_integer(rows, integer, real, mode);
        if (mode.host != FE_TONEAREST && bits_of(integer) >= bits_of(real)) add_to_float(rows, real, integer, mode);
      }
    }
    if (mode.host != FE_TONEAREST) add_to_float(rows, kF32, kF64, mode);
  }
}

}  // namespace warpdiff::ops
