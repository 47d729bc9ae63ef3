#include "generator/ops/small_floats.h"

#include <algorithm>
#include <cmath>

namespace warpdiff::ops {
namespace {

// As if the exponent had no upper limit.
Word rounded_magnitude(const FloatFormat& format, double value, bool toward_zero) {
  if (value == 0) return 0;
  const int scale = std::max(std::ilogb(value) - format.fraction_bits - format.least_exponent(), 0);
  const double digits = std::ldexp(std::abs(value), -scale - format.least_exponent());
  return (static_cast<Word>(scale) << format.fraction_bits) +
         static_cast<Word>(toward_zero ? digits : std::nearbyint(digits));
}

}  // namespace

double decode(const FloatFormat& format, Word bits) {
  const Word size = bits & low_mask(format.bits - 1);
  if (size > format.largest()) return NAN;
  const int scale = std::max(static_cast<int>(size >> format.fraction_bits) - 1, 0);
  const auto digits = static_cast<double>(size - (static_cast<Word>(scale) << format.fraction_bits));
  const double value = size > format.largest_finite() ? INFINITY : std::ldexp(digits, scale + format.least_exponent());
  return (bits & format.sign_bit()) != 0 ? -value : value;
}

Word encode(const FloatFormat& format, double value, Narrowing narrowing) {
  if (std::isnan(value)) return format.canonical_nan();
  const Word sign = std::signbit(value) ? format.sign_bit() : 0;
  if (std::isfinite(value)) {
    const Word size = rounded_magnitude(format, value, narrowing.toward_zero);
    if (size <= format.largest_finite() || narrowing.toward_zero) return sign | std::min(size, format.largest_finite());
  }
  if (narrowing.saturates) return sign | format.largest_finite();
  return format.has_infinity ? sign | format.largest() : format.canonical_nan();
}

}  // namespace warpdiff::ops
