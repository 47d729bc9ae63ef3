#include "generator/text/number.h"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

namespace warpdiff::text {
namespace {

constexpr int64_t kLargestDecimal = 99999;

template <typename Number, typename... Base>
std::optional<Number> parse_whole(std::string_view text, Base... base) {
  Number value = {};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value, base...);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

template <typename Float, typename Bits>
std::string print_float(Bits bits) {
  const auto value = std::bit_cast<Float>(bits);
  if (!std::isnan(value)) return fmt::format("{}", value);
  return bits == std::bit_cast<Bits>(std::numeric_limits<Float>::quiet_NaN()) ? "nan" : fmt::format("{:#x}", bits);
}

template <typename Float, typename Bits>
std::optional<Word> parse_float(std::string_view text) {
  if (text == "nan") return std::bit_cast<Bits>(std::numeric_limits<Float>::quiet_NaN());
  const std::optional<Float> value = parse_whole<Float>(text);
  if (!value || std::isnan(*value)) return std::nullopt;
  return std::bit_cast<Bits>(*value);
}

std::optional<Word> parse_unsigned(Scalar type, std::string_view text, int base) {
  const std::optional<Word> value = parse_whole<Word>(text, base);
  if (!value || truncate(*value, type) != *value) return std::nullopt;
  return value;
}

std::optional<Word> parse_signed(Scalar type, std::string_view text) {
  const std::optional<int64_t> value = parse_whole<int64_t>(text);
  if (!value) return std::nullopt;
  const Word bits = truncate(static_cast<Word>(*value), type);
  if (to_integer(bits, type) != *value) return std::nullopt;
  return bits;
}

}  // namespace

std::string print_number(Scalar type, Word bits) {
  if (type == Scalar::kBool) return bits != 0 ? "true" : "false";
  if (type == Scalar::kF32) return print_float<float>(static_cast<uint32_t>(bits));
  if (type == Scalar::kF64) return print_float<double>(bits);
  const int64_t value = to_integer(bits, type);
  const bool is_small = value <= kLargestDecimal && value >= (is_signed(type) ? -kLargestDecimal : 0);
  return is_small ? std::to_string(value) : fmt::format("{:#x}", bits);
}

std::optional<Word> parse_number(Scalar type, std::string_view text) {
  if (text.starts_with("0x")) return parse_unsigned(type, text.substr(2), 16);
  if (type == Scalar::kBool && (text == "true" || text == "false")) return text == "true" ? 1 : 0;
  if (type == Scalar::kF32) return parse_float<float, uint32_t>(text);
  if (type == Scalar::kF64) return parse_float<double, uint64_t>(text);
  return is_signed(type) ? parse_signed(type, text) : parse_unsigned(type, text, 10);
}

}  // namespace warpdiff::text
