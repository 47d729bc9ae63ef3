#include "reports/markdown.h"

#include <fmt/format.h>

#include <algorithm>

#include "reports/shell.h"

namespace warpdiff::markdown {

// The fence is longer than any run of backticks in the text, so the text cannot end it.
std::string fenced(std::string_view language, std::string_view text) {
  std::string fence = "```";
  while (text.find(fence) != std::string_view::npos) fence += '`';
  return fmt::format("{0}{1}\n{2}{3}{0}\n", fence, language, text, text.ends_with('\n') ? "" : "\n");
}

std::string plain(std::string_view text) {
  std::string escaped;
  for (const char letter : on_one_line(std::string(text))) {
    if (std::string_view("\\`*[]<>|&").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string code(std::string text) {
  std::ranges::replace(text, '`', '\'');
  return '`' + on_one_line(std::move(text)) + '`';
}

}  // namespace warpdiff::markdown
