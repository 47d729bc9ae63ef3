#include "generator/gen/variety.h"

#include <algorithm>
#include <bit>

#include "generator/gen/known_range.h"

namespace warpdiff::gen {
namespace {

constexpr int kThreadBits = 6;

int of_place(const Context& context, const Expr& place) {
  for (const Object& object : context.frame.objects) {
    if (object.place != place) continue;
    return object.uniform ? 0 : object.bound > 0 ? static_cast<int>(std::bit_width(object.bound)) : object.varied_bits;
  }
  if (place.kind == Expr::Kind::kVariable) return bits_of(Scalar::kU64);
  const int of_index = place.operands.size() > 1 ? varied_bits(context, place.operands[1]) : 0;
  return std::max(of_place(context, place.operands[0]), of_index);
}

int of_operation(const Context& context, const Expr& value) {
  int most = 0;
  const Expr* fixed = nullptr;
  for (const Expr& operand : value.operands) {
    most = std::max(most, varied_bits(context, operand));
    if (operand.kind == Expr::Kind::kConstant) fixed = &operand;
  }
  if (value.kind != Expr::Kind::kApply) return most;
  const std::string_view family = value.op->family();
  const int width = bits_of(value.type.scalar);
  if (fixed != nullptr && family == "and") return most * std::popcount(fixed->bits) / width;
  if (fixed != nullptr && family == "or") return most * (width - std::popcount(fixed->bits)) / width;
  if (fixed != nullptr && family == "mul") return most - std::countr_zero(fixed->bits);
  if (fixed == &value.operands.back() && (family == "shl" || family == "shr"))
    return most - static_cast<int>(fixed->bits);
  constexpr auto kLossless =
      std::to_array<std::string_view>({"add", "sub", "xor", "not", "neg", "cvt", "bits", "select"});
  if (std::ranges::count(kLossless, family) > 0) return most;
  return most * (fixed != nullptr ? 2 : 3) / 4;
}

}  // namespace

int varied_bits(const Context& context, const Expr& value) {
  if (value.kind == Expr::Kind::kBuiltin) return value.name.starts_with("block") ? 0 : kThreadBits;
  int most = bits_of(value.type.scalar);
  if (value.type.is_scalar() && is_integer(value.type.scalar)) {
    const Interval range = known_range(value);
    most = static_cast<int>(std::bit_width(static_cast<Word>(range.high - range.low)));
  }
  return std::clamp(value.is_place() ? of_place(context, value) : of_operation(context, value), 0, most);
}

bool is_thin(int varied_bits, Scalar type) { return varied_bits < std::min(bits_of(type) / 2, 12); }

}  // namespace warpdiff::gen
