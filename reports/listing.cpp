#include "reports/listing.h"

#include <algorithm>

#include "corpus/words.h"

namespace warpdiff {
namespace {

std::string tidy_ptx(std::string_view ptx) {
  std::string text;
  bool in_debug_section = false;
  while (!ptx.empty()) {
    const std::string_view line = take_line(ptx);
    const std::string words = squeezed(line);
    in_debug_section |= words.starts_with(".section .debug");
    if (in_debug_section) {
      in_debug_section = !words.ends_with('}');
    } else if (!words.empty() && !words.starts_with("//") && !words.starts_with(".loc ") &&
               !words.starts_with(".file ")) {
      text.append(kBlanks.find(line.front()) == std::string_view::npos ? "" : "  ").append(words).append("\n");
    }
  }
  return text;
}

// Instructions and labels. A run of NOPs shows as its first.
std::string tidy_sass(std::string_view sass) {
  std::string text;
  while (!sass.empty()) {
    const std::string words = squeezed(take_line(sass));
    const bool is_label = words.ends_with(':') && !words.starts_with(".text.");
    if (!is_label && !words.starts_with("/*")) continue;
    if (words.ends_with(" NOP;") && text.ends_with(" NOP;\n")) continue;
    text.append(is_label ? "" : "  ").append(words).append("\n");
  }
  return text;
}

}  // namespace

Listing tidied(const Listing& listing) {
  return {listing.build, tidy_ptx(listing.ptx), tidy_sass(listing.sass), listing.is_cured};
}

std::string Listing::*telling_code(std::string_view stage, const Listing& failing, const Listing& passing) {
  const bool may_be_in_ptxas = stage.find("ptxas") != std::string_view::npos || stage == "debug build";
  return may_be_in_ptxas && !failing.sass.empty() && !passing.sass.empty() ? &Listing::sass : &Listing::ptx;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

}  // namespace warpdiff
