#include "reports/changed_lines.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "generator/ir/names.h"
#include "reports/listing.h"

namespace warpdiff {
namespace {

using Lines = std::vector<std::string>;

Lines split_lines(std::string_view text) {
  Lines lines;
  while (!text.empty()) lines.emplace_back(take_line(text));
  return lines;
}

// Those outside a longest common subsequence. All of them, where finding one would take long.
ChangedLines outside_common_part(const Lines& before, const Lines& after) {
  constexpr size_t kMostPairs = size_t{4} << 20;
  ChangedLines changed = {std::vector(before.size(), true), std::vector(after.size(), true)};
  if (before.size() * after.size() > kMostPairs) return changed;
  std::vector common(before.size() + 1, std::vector<uint16_t>(after.size() + 1));
  for (size_t one = before.size(); one-- > 0;) {
    for (size_t other = after.size(); other-- > 0;) {
      common[one][other] = before[one] == after[other] ? common[one + 1][other + 1] + 1
                                                       : std::max(common[one + 1][other], common[one][other + 1]);
    }
  }
  for (size_t one = 0, other = 0; one < before.size() && other < after.size();) {
    if (before[one] == after[other]) {
      changed.before[one++] = changed.after[other++] = false;
    } else {
      ++(common[one + 1][other] >= common[one][other + 1] ? one : other);
    }
  }
  return changed;
}

bool is_numbered(std::string_view word, char before) {
  const std::string_view stem = word.substr(0, word.find_first_of("0123456789"));
  return before == '%' || stem.starts_with("L_") ||
         std::ranges::count(std::array<std::string_view, 5>{"R", "P", "UR", "UP", "B"}, stem) > 0;
}

std::string without_numbering(std::string_view line) {
  if (line.starts_with("  .reg ")) line = line.substr(0, line.find('<'));
  if (line.starts_with("  /*")) line.remove_prefix(std::min(line.find("*/"), line.size()));
  std::string text;
  while (!line.empty()) {
    const size_t length = std::max<size_t>(std::ranges::find_if_not(line, is_name_part) - line.begin(), 1);
    std::string word(line.substr(0, length));
    line.remove_prefix(length);
    if (is_numbered(word, text.empty() ? ' ' : text.back()))
      std::erase_if(word, [](char letter) { return letter >= '0' && letter <= '9'; });
    if (word == "reuse" && text.ends_with('.')) {
      text.pop_back();
    } else if (word != " ") {
      text += word;
    }
  }
  return text;
}

}  // namespace

size_t ChangedLines::count() const { return std::ranges::count(before, true) + std::ranges::count(after, true); }

ChangedLines changed_source_lines(std::string_view before, std::string_view after) {
  return outside_common_part(split_lines(before), split_lines(after));
}

ChangedLines changed_instructions(std::string_view before, std::string_view after) {
  std::array sides = {split_lines(before), split_lines(after)};
  for (Lines& lines : sides) std::ranges::transform(lines, lines.begin(), without_numbering);
  ChangedLines changed = outside_common_part(sides[0], sides[1]);
  std::multimap<std::string_view, size_t> lost;
  for (size_t line = 0; line < sides[0].size(); ++line) {
    if (changed.before[line]) lost.emplace(sides[0][line], line);
  }
  for (size_t line = 0; line < sides[1].size(); ++line) {
    const auto moved = changed.after[line] ? lost.find(sides[1][line]) : lost.end();
    if (moved == lost.end()) continue;
    changed.before[moved->second] = changed.after[line] = false;
    lost.erase(moved);
  }
  return changed;
}

std::string as_diff(std::string_view before, std::string_view after, const ChangedLines& changed, size_t context) {
  const std::array sides = {split_lines(before), split_lines(after)};
  Lines lines;
  for (size_t one = 0, other = 0; one < sides[0].size() || other < sides[1].size();) {
    if (one < sides[0].size() && changed.before[one]) {
      lines.push_back('-' + sides[0][one++]);
    } else if (changed.after[other++]) {
      lines.push_back('+' + sides[1][other - 1]);
    } else {
      lines.push_back(' ' + sides[0][one++]);
    }
  }
  std::string text;
  bool has_gap = false;
  for (size_t line = 0; line < lines.size(); ++line) {
    const size_t first = line - std::min(line, context);
    const auto near = lines | std::views::drop(first) | std::views::take(line - first + context + 1);
    const bool is_shown = std::ranges::any_of(near, [](const std::string& one) { return one[0] != ' '; });
    if (is_shown) text += (has_gap ? " ...\n" : "") + lines[line] + '\n';
    has_gap = !is_shown && !text.empty();
  }
  return text;
}

}  // namespace warpdiff
