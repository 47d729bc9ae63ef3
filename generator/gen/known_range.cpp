#include "generator/gen/known_range.h"

#include <algorithm>
#include <bit>

#include "generator/ir/build.h"
#include "generator/ops/rows.h"

namespace warpdiff {
namespace {

constexpr int kLargestBlock = 1024;

Interval hull(const Interval& a, const Interval& b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

std::optional<Interval> builtin_range(const Expr& expr) {
  if (expr == builtin(Builtin::kBlock) || expr == builtin(Builtin::kBlocks)) return std::nullopt;
  if (expr == builtin(Builtin::kBlockSize)) return Interval{1, kLargestBlock};
  return Interval{0, expr == builtin(Builtin::kLane) ? 31 : kLargestBlock - 1};
}

std::optional<Interval> bitwise_range(std::string_view family, const Interval& a, const Interval& b) {
  if (a.low >= 0 && b.low >= 0) {
    if (family == "and") return Interval{0, std::min(a.high, b.high)};
    const Word ones = low_mask(static_cast<int>(std::bit_width(static_cast<Word>(a.high | b.high))));
    return Interval{family == "or" ? std::max(a.low, b.low) : 0, ones};
  }
  if (family == "and" && (a.low >= 0 || b.low >= 0)) return Interval{0, a.low >= 0 ? a.high : b.high};
  return std::nullopt;
}

std::optional<Interval> binary_range(const Expr& expr) {
  const std::string_view family = expr.op->family();
  const Interval a = known_range(expr.operands[0]);
  const Interval b = known_range(expr.operands[1]);
  if (family == "and" || family == "or" || family == "xor") return bitwise_range(family, a, b);
  if (family == "add" || family == "add_nsw") return Interval{a.low + b.low, a.high + b.high};
  if (family == "sub" || family == "sub_nsw") return Interval{a.low - b.high, a.high - b.low};
  if (family == "min") return Interval{std::min(a.low, b.low), std::min(a.high, b.high)};
  if (family == "max") return Interval{std::max(a.low, b.low), std::max(a.high, b.high)};
  if (family == "rem" && b.low > 0) return Interval{a.low < 0 ? 1 - b.high : 0, b.high - 1};
  if (family == "shr" && b.high < 64)
    return hull({a.low >> b.low, a.high >> b.low}, {a.low >> b.high, a.high >> b.high});
  return std::nullopt;
}

// The range of the exact result, which may overflow the expression's type.
std::optional<Interval> exact_range(const Expr& expr) {
  if (expr.kind == Expr::Kind::kConstant) {
    const ops::Wide value = ops::value_of(expr.bits, expr.type.scalar);
    return Interval{value, value};
  }
  if (expr.kind == Expr::Kind::kBuiltin) return builtin_range(expr);
  const std::string_view family = expr.kind == Expr::Kind::kApply ? expr.op->family() : "";
  if (expr.kind == Expr::Kind::kChoose || family == "select") {
    return hull(known_range(expr.operands[1]), known_range(expr.operands[2]));
  }
  const auto is_real = [](const Expr& operand) { return is_float(operand.type.scalar); };
  if (family.empty() || std::ranges::any_of(expr.operands, is_real)) return std::nullopt;
  if (family == "cvt") return known_range(expr.operands[0]);
  if (family == "popc" || family == "clz" || family == "ffs") return Interval{0, bits_of(expr.op->operands[0].type)};
  return expr.operands.size() == 2 ? binary_range(expr) : std::nullopt;
}

}  // namespace

Interval full_range(Scalar type) { return {ops::lowest(type), ops::highest(type)}; }

Interval known_range(const Expr& expr) {
  const Interval full = full_range(expr.type.scalar);
  const std::optional<Interval> exact = exact_range(expr);
  return exact && exact->within(full) ? *exact : full;
}

}  // namespace warpdiff
