#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace warpdiff {

// Statements that a test writes on one line: a semicolon ends each, and `filling` stands for every `$`.
inline std::string statements_from(std::string_view line, std::string_view filling = "") {
  std::string text;
  for (const char letter : line) {
    if (letter == '$') {
      text += statements_from(filling);
      continue;
    }
    // The semicolons of a loop's header are inside parentheses.
    const bool is_outermost = std::ranges::count(text, '(') == std::ranges::count(text, ')');
    text += letter == ';' && is_outermost ? '\n' : letter;
  }
  return text;
}

}  // namespace warpdiff
