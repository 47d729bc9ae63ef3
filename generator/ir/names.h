#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "generator/ir/type.h"

namespace warpdiff {

inline constexpr std::string_view kKernelName = "k";

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool is_letter(char letter) { return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z'); }
constexpr bool is_name_part(char letter) { return is_letter(letter) || is_digit(letter) || letter == '_'; }

constexpr bool is_identifier(std::string_view word) {
  return !word.empty() && !is_digit(word[0]) && std::ranges::all_of(word, is_name_part);
}

// The words that the text form cannot tell from a name. Saved programs depend on this list never growing.
constexpr bool is_reserved(std::string_view word) {
  constexpr auto kKeywords =
      std::to_array<std::string_view>({"break", "case", "const", "continue", "default", "do", "else", "false", "for",
                                       "goto", "if", "restrict", "return", "switch", "true", "volatile", "while"});
  return find_scalar(word) || std::ranges::find(kKeywords, word) != kKeywords.end();
}

// As the text form and messages write it: "const u32*[4]".
inline std::string type_name(const Type& type) {
  std::string text = type.pointer == Pointer::kConst ? "const " : "";
  text += type.record.empty() ? info(type.scalar).name : type.record;
  if (type.pointer != Pointer::kNone) text += '*';
  for (const uint32_t extent : type.extents) text += extent == 0 ? "[]" : '[' + std::to_string(extent) + ']';
  return text;
}

}  // namespace warpdiff
