#pragma once

#include <cmath>

#include "generator/ops/rows.h"

// What PTX's instructions mean for floats of any format.
namespace warpdiff::ops {

// -0 is below +0, and a NaN loses to a number.
inline double ptx_minimum(double a, double b) { return std::isnan(a) || b < a || (b == a && std::signbit(b)) ? b : a; }
inline double ptx_maximum(double a, double b) { return -ptx_minimum(-a, -b); }

// Within [+0, 1]. A NaN gives +0.
inline double saturated(double value) { return value > 0 ? std::min(value, 1.0) : 0.0; }

struct IntegerRounding {
  std::string_view name;
  double (*round)(double);
};

inline constexpr IntegerRounding kToZero = {"rzi", [](double value) { return std::trunc(value); }};
inline constexpr IntegerRounding kToNearest = {"rni", [](double value) { return std::nearbyint(value); }};
inline constexpr IntegerRounding kDown = {"rmi", [](double value) { return std::floor(value); }};
inline constexpr IntegerRounding kUp = {"rpi", [](double value) { return std::ceil(value); }};

// The integer of that type which is nearest to a whole number, extended to fill a word. A NaN gives 0.
inline Word clamped(double whole, Scalar type) {
  if (std::isnan(whole)) return 0;
  return saturate(static_cast<Wide>(std::clamp(whole, -0x1p70, 0x1p70)), bits_of(type), is_signed(type));
}

// An operator of set and setp, such as "lt". With a NaN, only "nan" and those that end in "u" hold.
inline auto float_comparison(std::string_view name) {
  const bool if_unordered = name == "nan" || name.ends_with('u');
  const auto* found = std::ranges::find(kComparisons, name.substr(0, 2), &Comparison::name);
  const bool if_ordered = name == "num";
  const Comparison ordered =
      found != kComparisons.end() ? *found : Comparison{name, "", if_ordered, if_ordered, if_ordered};
  return [=](double a, double b) { return std::isunordered(a, b) ? if_unordered : ordered.holds(a, b); };
}

}  // namespace warpdiff::ops
