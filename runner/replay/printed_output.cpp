#include "runner/replay/printed_output.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <sstream>

#include "corpus/words.h"
#include "runner/replay/unsteady_text.h"

namespace warpdiff {
namespace {

using Lines = std::vector<std::string>;

constexpr size_t kMostLinesShown = 4;
constexpr size_t kMostLettersShown = 200;

Lines lines_of(const std::string& text) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(std::move(line));
  return lines;
}

// A long line is cut so that the letter at `focus` shows.
std::string shown(const std::string& line, size_t focus = 0) {
  const size_t start = focus < kMostLettersShown ? 0 : std::min(focus - kMostLettersShown / 2, line.size());
  std::string text = line.substr(start, kMostLettersShown);
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' && letter != '\t'; }, '?');
  return (start > 0 ? "..." : "") + text + (start + kMostLettersShown < line.size() ? "..." : "");
}

std::vector<Lines> sorted_words(const Lines& lines) {
  std::vector<Lines> result;
  for (std::string line : lines) {
    std::ranges::replace(line, ',', ' ');
    std::ranges::sort(result.emplace_back(split_words(line)));
  }
  std::ranges::sort(result);
  return result;
}

std::string doubt_about(const Lines& first, const Lines& second) {
  if (first.size() != second.size()) return "";
  if (std::ranges::all_of(first, looks_incidental) && std::ranges::all_of(second, looks_incidental)) {
    return "the lines that differ look like timings or addresses";
  }
  if (sorted_words(first) != sorted_words(second)) return "";
  return "the same words come in another order, as when threads print parts of one line";
}

Lines only_in(const Lines& these, const Lines& those) {
  Lines lines;
  std::ranges::set_difference(these, those, std::back_inserter(lines));
  return lines;
}

}  // namespace

Lines printed_lines(const ProgramResult& ending, std::span<const std::string> ignored) {
  Lines lines = lines_of(ending.output);
  for (const std::string& line : lines_of(ending.errors)) lines.push_back("stderr: " + line);
  for (const std::string& text : ignored) {
    std::erase_if(lines, [&](const std::string& line) { return line.find(text) != std::string::npos; });
  }
  std::ranges::sort(lines);
  return lines;
}

std::optional<Difference> difference_in_lines(const Lines& first, std::string_view first_name, const Lines& second,
                                              std::string_view second_name) {
  if (first == second) return std::nullopt;
  const std::array sides = {std::pair(first_name, only_in(first, second)),
                            std::pair(second_name, only_in(second, first))};
  const Lines& left = sides[0].second;
  const Lines& right = sides[1].second;
  const size_t focus =
      left.empty() || right.empty() ? 0 : std::ranges::mismatch(left[0], right[0]).in1 - left[0].begin();
  Difference difference = {.doubt = doubt_about(left, right)};
  for (const auto& [name, lines] : sides) {
    for (const std::string& line : std::span(lines).first(std::min(kMostLinesShown, lines.size()))) {
      difference.text += fmt::format("only {} prints: {}\n", name, shown(line, &line == &lines.front() ? focus : 0));
    }
    if (lines.size() > kMostLinesShown)
      difference.text += fmt::format("  and {} more\n", lines.size() - kMostLinesShown);
  }
  return difference;
}

std::string last_lines(const ProgramResult& ending) {
  std::string text;
  for (const Lines& lines : {lines_of(ending.output), lines_of(ending.errors)}) {
    for (const std::string& line : std::span(lines).last(std::min(kMostLinesShown, lines.size()))) {
      text += fmt::format("  {}\n", shown(line));
    }
  }
  return text;
}

}  // namespace warpdiff
