#include "generator/gen/guard.h"

#include <algorithm>
#include <bit>

#include "generator/gen/known_range.h"
#include "generator/ir/boundary.h"
#include "generator/ir/build.h"
#include "generator/ir/float_bits.h"
#include "generator/ops/small_floats.h"

namespace warpdiff {
namespace {

// Whether writing the expression twice costs next to nothing.
bool is_small(const Expr& expr) {
  if (expr.kind == Expr::Kind::kVariable || expr.kind == Expr::Kind::kBuiltin) return true;
  return expr.kind == Expr::Kind::kIndex && is_small(expr.operands[0]) &&
         expr.operands[1].kind == Expr::Kind::kConstant;
}

Expr with_constant(std::string_view family, Expr value, __int128 bits) {
  const Scalar type = family == "shr" ? Scalar::kU32 : value.type.scalar;
  return binary(family, std::move(value), constant(type, static_cast<Word>(bits)));
}

Expr value_if(Expr condition, Expr value, Expr otherwise) {
  const Op& select = op_for("select", value.type.scalar);
  return operation(select, {std::move(condition), std::move(value), std::move(otherwise)});
}

// How many low bits can be kept without passing `limit`.
int bits_within(__int128 limit) { return static_cast<int>(std::bit_width(static_cast<Word>(limit) + 1)) - 1; }

Expr clamped(Expr value, const Interval& range, Rng& rng) {
  const Interval known = known_range(value);
  const bool low_first = rng.percent(50);
  if (low_first && known.low < range.low) value = with_constant("max", std::move(value), range.low);
  if (known.high > range.high) value = with_constant("min", std::move(value), range.high);
  if (!low_first && known.low < range.low) value = with_constant("max", std::move(value), range.low);
  return value;
}

Expr shifted_down(Expr value, const Interval& range) {
  const Scalar type = value.type.scalar;
  const int kept = is_signed(type) ? bits_within(std::min(range.high, -range.low - 1)) + 1 : bits_within(range.high);
  return with_constant("shr", std::move(value), bits_of(type) - kept);
}

Expr selected(Expr value, const Interval& range) {
  const Scalar type = value.type.scalar;
  Expr inside = with_constant("le", value, range.high);
  if (is_signed(type)) inside = binary("land", with_constant("ge", value, range.low), std::move(inside));
  return value_if(std::move(inside), std::move(value), constant(type, 1));
}

std::vector<Scalar> narrow_types_within(const Interval& range) {
  std::vector<Scalar> types;
  for (const Scalar type : {Scalar::kI8, Scalar::kU8, Scalar::kI16, Scalar::kU16}) {
    if (full_range(type).within(range)) types.push_back(type);
  }
  return types;
}

// For a range that holds 0 and 1.
Expr around_zero(Expr value, const Interval& range, Rng& rng, const FeatureSet& allowed) {
  const Scalar type = value.type.scalar;
  const bool keeps_sign = is_signed(type) && range.low < 0;
  const bool sign_fits = keeps_sign || !is_signed(type);
  // A clamp or a select maps nearly every value to one, unless the range is most of the type.
  const bool is_roomy = range.high >= full_range(type).high / 2;
  if (rng.percent(is_roomy ? 45 : 12)) return clamped(std::move(value), range, rng);
  if (is_small(value) && rng.percent(is_roomy ? 25 : 8)) return selected(std::move(value), range);
  if (allowed.has(Feature::kNarrow) && rng.percent(20)) {
    const std::vector<Scalar> narrow = narrow_types_within(range);
    if (!narrow.empty()) return convert(convert(std::move(value), rng.pick(narrow)), type);
  }
  if (sign_fits && !is_roomy && allowed.has(Feature::kDivide) && rng.percent(15)) {
    return with_constant("rem", std::move(value), (keeps_sign ? std::min(range.high, -range.low) : range.high) + 1);
  }
  if (sign_fits && rng.percent(keeps_sign ? 70 : 20)) return shifted_down(std::move(value), range);
  return with_constant("and", std::move(value), low_mask(bits_within(range.high)));
}

Expr integer_in(Expr value, const Interval& range, Rng& rng, const FeatureSet& allowed) {
  if (known_range(value).within(range)) return value;
  if (range.low <= 0 && range.high > 0) return around_zero(std::move(value), range, rng, allowed);
  if (range.low == range.high) return constant(value.type.scalar, static_cast<Word>(range.low));
  return with_constant("add", integer_in(std::move(value), {0, range.high - range.low}, rng, allowed), range.low);
}

Expr divisor(Expr value, Rng& rng) {
  const Scalar type = value.type.scalar;
  const Interval known = known_range(value);
  if (known.low > 0 || known.high < -1) return value;
  if (rng.percent(20)) {
    return known.low < 0 && rng.percent(50) ? with_constant("min", std::move(value), -2)
                                            : with_constant("max", std::move(value), 1);
  }
  if (is_small(value) && rng.percent(25)) {
    Expr usable = with_constant("ne", value, 0);
    if (is_signed(type)) usable = binary("land", std::move(usable), with_constant("ne", value, -1));
    return value_if(std::move(usable), std::move(value), constant(type, rng.between(1, 9)));
  }
  if (rng.percent(35)) {
    const Word mask = low_mask(rng.between(1, bits_of(type) - 2));
    return with_constant("add", with_constant("and", std::move(value), mask), 1);
  }
  if (known.low < 0) value = with_constant("and", std::move(value), ~(Word{2} << rng.below(bits_of(type) - 1)));
  return with_constant("or", std::move(value), 1);
}

// The float nearest to `limit` on the side of `inward`.
Word float_limit(int64_t limit, int64_t inward, Scalar type) {
  const Word nearest = from_real(static_cast<long double>(limit), type);
  const long double error = to_real(nearest, type) - static_cast<long double>(limit);
  if (error == 0 || (error > 0) == (inward > limit)) return nearest;
  return (error > 0) == (limit > 0) ? nearest - 1 : nearest + 1;
}

// min and max also turn a NaN into their other operand.
Expr float_in(Expr value, const Domain& domain, Rng& rng) {
  const Scalar type = value.type.scalar;
  Expr low = constant(type, float_limit(domain.low, domain.high, type));
  Expr high = constant(type, float_limit(domain.high, domain.low, type));
  if (is_small(value) && rng.percent(25)) {
    Expr inside = binary("land", binary("ge", value, low), binary("le", value, high));
    return value_if(std::move(inside), std::move(value), std::move(high));
  }
  if (rng.percent(50)) return binary("min", binary("max", std::move(value), std::move(low)), std::move(high));
  return binary("max", binary("min", std::move(value), std::move(high)), std::move(low));
}

Expr not_nan(Expr value, Rng& rng) {
  const Scalar type = value.type.scalar;
  if (value.kind == Expr::Kind::kApply && value.op->family() == "cvt" && !is_float(value.op->operands[0].type)) {
    return value;
  }
  if (is_small(value) && rng.percent(50)) {
    Expr is_number = binary("eq", value, value);
    return value_if(std::move(is_number), std::move(value), constant(type, from_real(1, type)));
  }
  const double limit = rng.pick({0x1p30, 0x1p127, HUGE_VAL});
  return rng.percent(50) ? with_constant("min", std::move(value), from_real(limit, type))
                         : with_constant("max", std::move(value), from_real(-limit, type));
}

Interval interval_of(const Operand& operand) {
  const Interval full = full_range(operand.type);
  return {std::max<__int128>(operand.domain.low, full.low), std::min<__int128>(operand.domain.high, full.high)};
}

Word anywhere_in_range(const Operand& operand, Rng& rng) {
  const Domain& domain = operand.domain;
  if (is_float(operand.type)) {
    return rng.percent(50) ? float_limit(domain.low, domain.high, operand.type)
                           : float_limit(domain.high, domain.low, operand.type);
  }
  const Interval range = interval_of(operand);
  if (rng.percent(15)) return static_cast<Word>(rng.pick({range.low, range.high}));
  return static_cast<Word>(range.low + rng.next() % (range.high - range.low + 1));
}

// Those that a compiler folds. Both of a pair are often the same.
Word special_numbers(const ops::FloatFormat& format, Rng& rng) {
  const auto special = [&] { return encode(format, rng.pick<double>({0, -0.0, 1, 1, -1, 2, 0.5, INFINITY, NAN})); };
  const Word low = special();
  return (rng.percent(65) ? low : special()) << format.bits | low;
}

Word candidate_for(const Operand& operand, Rng& rng) {
  if (operand.format != nullptr && rng.percent(65)) return special_numbers(*operand.format, rng);
  if (operand.domain.kind == Domain::Kind::kRange && rng.percent(10)) return anywhere_in_range(operand, rng);
  if (operand.small_limit > 0 && rng.percent(60)) return rng.between(0, operand.small_limit);
  return rng.percent(45) ? rng.pick(boundary_values(operand.type)) : boundary_rich(operand.type, rng);
}

}  // namespace

Expr guarded(Expr value, const Operand& operand, Rng& rng, const FeatureSet& allowed) {
  const Domain& domain = operand.domain;
  if (value.kind == Expr::Kind::kConstant && contains(domain, operand.type, value.bits)) return value;
  if (value.kind == Expr::Kind::kConstant || domain.literal) return constant_for(operand, rng);
  switch (domain.kind) {
    case Domain::Kind::kAny: break;
    case Domain::Kind::kDivisor: return divisor(std::move(value), rng);
    case Domain::Kind::kNotNan: return not_nan(std::move(value), rng);
    case Domain::Kind::kRange:
      if (is_float(operand.type)) return float_in(std::move(value), domain, rng);
      if (operand.small_limit > 0 && operand.small_limit < domain.high && rng.percent(60)) {
        return integer_in(std::move(value), {0, operand.small_limit}, rng, allowed);
      }
      return integer_in(std::move(value), interval_of(operand), rng, allowed);
  }
  if (operand.small_limit == 0 || rng.percent(50)) return value;
  return integer_in(std::move(value), {0, operand.small_limit}, rng, allowed);
}

Expr constant_for(const Operand& operand, Rng& rng) {
  while (true) {
    const Word bits = truncate(candidate_for(operand, rng), operand.type);
    if (contains(operand.domain, operand.type, bits)) return constant(operand.type, bits);
  }
}

}  // namespace warpdiff
