#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace warpdiff {

// Nothing, unless all of the text is one number of that type.
template <typename Number, typename... Base>
std::optional<Number> number_in(std::string_view text, Base... base) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace warpdiff
