#include "runner/device/element_type.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <vector>

#include "generator/input_error.h"
#include "generator/ir/boundary.h"
#include "reports/differences.h"
#include "runner/device/number_in.h"

namespace warpdiff {
namespace {

constexpr std::array kNarrowFloats = {&ops::kF16, &ops::kBf16, &ops::kE4m3, &ops::kE5m2};

double float_value(ElementType type, Word bits) {
  if (type.narrow != nullptr) return ops::decode(*type.narrow, bits);
  return type.scalar == Scalar::kF32 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
}

std::optional<Word> bits_in(std::string_view text, ElementType type) {
  const auto if_it_fits = [&](std::optional<Word> bits) {
    return bits && truncate(*bits, type.scalar) == *bits ? bits : std::nullopt;
  };
  if (text.starts_with("0x")) return if_it_fits(number_in<Word>(text.substr(2), 16));
  if (type.scalar == Scalar::kF32) {
    const auto value = number_in<float>(text);
    return value ? std::optional<Word>(std::bit_cast<uint32_t>(*value)) : std::nullopt;
  }
  if (type.is_float()) {
    const auto value = number_in<double>(text);
    if (!value) return std::nullopt;
    const Word bits = type.narrow != nullptr ? ops::encode(*type.narrow, *value) : std::bit_cast<Word>(*value);
    const bool is_out_of_range = std::fpclassify(*value) != FP_NAN &&
                                 (std::isinf(*value) != std::isinf(float_value(type, bits)) || type.is_nan(bits));
    return is_out_of_range ? std::nullopt : std::optional(bits);
  }
  if (!is_signed(type.scalar)) return if_it_fits(number_in<Word>(text));
  const auto value = number_in<int64_t>(text);
  if (!value || sign_extend(*value, bits_of(type.scalar)) != *value) return std::nullopt;
  return truncate(*value, type.scalar);
}

}  // namespace

ElementType ElementType::named(std::string_view name) {
  if (const auto scalar = find_scalar(name)) return {*scalar};
  std::vector<std::string_view> names;
  for (const ScalarInfo& row : kScalars) names.push_back(row.name);
  for (const ops::FloatFormat* format : kNarrowFloats) {
    if (format->name == (name == "fp8" ? ops::kE4m3.name : name))
      return {format->bits == 8 ? Scalar::kU8 : Scalar::kU16, format};
    names.push_back(format->name);
  }
  throw InputError(fmt::format("unknown type '{}'; the types are {}", name, fmt::join(names, ", ")));
}

bool ElementType::is_nan(Word bits) const { return is_float() && std::isnan(float_value(*this, bits)); }

Word ElementType::parse(std::string_view text) const {
  if (const std::optional<Word> bits = bits_in(text, *this)) return *bits;
  throw InputError(fmt::format("'{}' is not a value of type {}", text, name()));
}

std::string ElementType::describe(Word bits) const {
  const std::string text = describe_value(scalar, bits);
  return narrow != nullptr ? fmt::format("{}({})", text, float_value(*this, bits)) : text;
}

Word ElementType::draw_boundary_rich(Rng& rng) const {
  if (narrow == nullptr || rng.percent(50)) return boundary_rich(scalar, rng);
  const Word magnitude = rng.pick<Word>({0, 1, low_mask(narrow->fraction_bits), ops::encode(*narrow, 1),
                                         narrow->largest_finite(), narrow->largest(), narrow->canonical_nan()});
  return rng.percent(50) ? magnitude : magnitude | narrow->sign_bit();
}

Word ElementType::draw_ordinary(Rng& rng) const {
  if (!is_float()) return truncate(rng.below(64), scalar);
  const double value = std::ldexp(static_cast<double>(rng.next()), -62) - 2;
  if (narrow != nullptr) return ops::encode(*narrow, value);
  return scalar == Scalar::kF32 ? std::bit_cast<uint32_t>(static_cast<float>(value)) : std::bit_cast<Word>(value);
}

}  // namespace warpdiff
