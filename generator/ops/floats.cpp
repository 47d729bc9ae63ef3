// float and double, rounded to nearest. No row lets a NaN's bits be seen.
#include "generator/ir/float_bits.h"
#include "generator/ops/ptx_floats.h"
#include "generator/ops/rows.h"

namespace warpdiff::ops {
namespace {

// A double holds more than twice a float's digits, so rounding twice does no harm to these operations.
void add_real(Rows& rows, int weight, std::string_view family, Scalar type, size_t arity, std::string cuda,
              double (*compute)(double, double)) {
  add_uniform(rows, {.weight = weight}, family, type, arity, std::move(cuda),
              [=](In in) { return from_real(compute(to_real(in[0], type), to_real(in[1], type)), type); });
}

std::string library_call(std::string_view function, Scalar type, size_t arity) {
  return call_text(join({function, type == kF32 ? "f" : ""}), arity);
}

void add_operators(Rows& rows, Scalar type) {
  add_real(rows, 8, "add", type, 2, "$0 + $1", [](double a, double b) { return a + b; });
  add_real(rows, 6, "sub", type, 2, "$0 - $1", [](double a, double b) { return a - b; });
  add_real(rows, 8, "mul", type, 2, "$0 * $1", [](double a, double b) { return a * b; });
  add_real(rows, 2, "div", type, 2, "$0 / $1", [](double a, double b) { return a / b; });
  add_real(rows, 4, "neg", type, 1, "-$0", [](double a, double) { return -a; });
}

void add_functions(Rows& rows, Scalar type) {
  // The minimum of +0 and -0 may be either, and adding +0 hides which.
  const std::string plus_zero = type == kF32 ? " + 0.0f" : " + 0.0";
  add_real(rows, 4, "min", type, 2, library_call("fmin", type, 2) + plus_zero,
           [](double a, double b) { return (std::isnan(a) || b < a ? b : a) + 0.0; });
  add_real(rows, 4, "max", type, 2, library_call("fmax", type, 2) + plus_zero,
           [](double a, double b) { return (std::isnan(a) || b > a ? b : a) + 0.0; });
  add_real(rows, 4, "abs", type, 1, library_call("fabs", type, 1), [](double a, double) { return std::abs(a); });
  add_real(rows, 1, "sqrt", type, 1, library_call("sqrt", type, 1), [](double a, double) { return std::sqrt(a); });
  add_real(rows, 1, "rint", type, 1, library_call("rint", type, 1), [](double a, double) { return std::rint(a); });
  add_real(rows, 2, "floor", type, 1, library_call("floor", type, 1), [](double a, double) { return std::floor(a); });
  add_real(rows, 1, "ceil", type, 1, library_call("ceil", type, 1), [](double a, double) { return std::ceil(a); });
  add_real(rows, 1, "trunc", type, 1, library_call("trunc", type, 1), [](double a, double) { return std::trunc(a); });
  add_real(rows, 1, "round", type, 1, library_call("round", type, 1), [](double a, double) { return std::round(a); });
  add_real(rows, 1, "fdim", type, 2, library_call("fdim", type, 2), [](double a, double b) { return std::fdim(a, b); });
  add_uniform(rows, {.weight = 4}, "fma", type, 3, library_call("fma", type, 3), [type](In in) {
    const double a = to_real(in[0], type);
    const double b = to_real(in[1], type);
    const double c = to_real(in[2], type);
    if (type == kF64) return from_real(std::fma(a, b, c), type);
    return from_real(std::fma(static_cast<float>(a), static_cast<float>(b), static_cast<float>(c)), type);
  });
}

void add_bit_casts(Rows& rows, Scalar type) {
  const bool single = type == kF32;
  const Scalar word = unsigned_type(type);
  const Operand number = {type, {Domain::Kind::kNotNan}};
  const auto same_bits = [](In in) { return in[0]; };
  Op& bits = add_row(rows, {.weight = 3}, "bits", type, word, {{type}}, single ? "float_bits($0)" : "double_bits($0)",
                     [type](In in) { return std::isnan(to_real(in[0], type)) ? canonical_nan(type) : in[0]; });
  bits.helpers = {
      single ? device_function("unsigned float_bits(float x)", {"return x != x ? 0x7fffffffu : __float_as_uint(x);"})
             : device_function("unsigned long long double_bits(double x)",
                               {"return x != x ? 0x7fffffffffffffffll : __double_as_longlong(x);"})};
  add_row(rows, {.weight = 3}, "from_bits", type, type, {{word}},
          single ? "__uint_as_float($0)" : "__longlong_as_double($0)", same_bits);
  add_row(rows, {.weight = 2}, "as_int", type, integer_type(bits_of(type), true), {number},
          single ? "__float_as_int($0)" : "__double_as_longlong($0)", same_bits);
  add_row(rows, {}, "copysign", type, type, {{type}, number}, library_call("copysign", type, 2),
          [rest = low_mask(bits_of(type) - 1)](In in) { return (in[0] & rest) | (in[1] & ~rest); });
}

void add_tests(Rows& rows, Scalar type) {
  const auto add = [&](std::string_view function, Domain domain, bool (*holds)(double)) {
    add_row(rows, {}, function, type, kBool, {{type, domain}}, cast(kBool, call_text(function, 1)),
            [=](In in) -> Word { return holds(to_real(in[0], type)); });
  };
  add("isnan", {}, [](double a) { return std::isnan(a); });
  add("isinf", {}, [](double a) { return std::isinf(a); });
  add("isfinite", {}, [](double a) { return std::isfinite(a); });
  add("signbit", {Domain::Kind::kNotNan}, [](double a) { return std::signbit(a); });
}

}  // namespace

void add_floats(Rows& rows) {
  for (const Scalar type : {kF32, kF64}) {
    add_operators(rows, type);
    add_functions(rows, type);
    add_bit_casts(rows, type);
    add_tests(rows, type);
  }
  add_real(rows, 2, "saturate", kF32, 1, "__saturatef($0)", [](double a, double) { return saturated(a); });
}

}  // namespace warpdiff::ops
