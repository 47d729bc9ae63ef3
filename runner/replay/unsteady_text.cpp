#include "runner/replay/unsteady_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "generator/ir/names.h"
#include "reports/shell.h"

namespace warpdiff {
namespace {

constexpr size_t kMostExamples = 3;
constexpr size_t kLongestExample = 200;

struct CutLine {
  std::vector<std::string> texts = {""};  // Before, between and after the numbers, with one blank for many.
  std::vector<std::string> numbers = {};

  [[nodiscard]] std::string shape() const { return fmt::to_string(fmt::join(texts, "\n")); }
  [[nodiscard]] std::string text() const {
    std::string line = texts.front();
    for (size_t index = 0; index < numbers.size(); ++index) line += numbers[index] + texts[index + 1];
    return line;
  }
};

size_t number_length(std::string_view text) {
  const size_t sign = text.starts_with('-') ? 1 : 0;
  if (text.size() == sign || !is_digit(text[sign])) return 0;
  const bool is_hex = text.substr(sign).starts_with("0x");
  size_t end = std::min(text.find_first_not_of(is_hex ? "0123456789abcdefABCDEFx" : "0123456789.", sign), text.size());
  const std::string_view rest = text.substr(end);
  if (rest.starts_with("e-") || rest.starts_with("e+"))
    end = std::min(text.find_first_not_of("0123456789", end + 2), text.size());
  return end;
}

CutLine cut_at_numbers(std::string_view line) {
  CutLine cut;
  while (!line.empty()) {
    const size_t length = number_length(line);
    if (length > 0) {
      cut.numbers.emplace_back(line.substr(0, length));
      cut.texts.emplace_back();
    } else if (line.front() != ' ' || !cut.texts.back().ends_with(' ')) {
      cut.texts.back() += line.front();
    }
    line.remove_prefix(std::max<size_t>(length, 1));
  }
  // Padding depends on how wide the number is.
  for (std::string& text : std::span(cut.texts).first(cut.numbers.size())) {
    if (!text.ends_with(' ')) text += ' ';
  }
  return cut;
}

// Runs of letters, in lower case: "12.5ms" gives "ms".
std::vector<std::string> lower_words(const std::string& text) {
  std::vector<std::string> words = {""};
  for (const unsigned char letter : text) {
    if (std::isalpha(letter) != 0 || letter == '/' || letter >= 0x80) {
      words.back() += static_cast<char>(std::tolower(letter));
    } else {
      words.emplace_back();
    }
  }
  std::erase(words, "");
  return words;
}

bool is_unit(const std::string& word) {
  static const std::set<std::string> units = {
      "s",       "ms",           "us",           "µs",          "ns",     "sec",    "secs",  "msec",   "usec",
      "seconds", "milliseconds", "microseconds", "nanoseconds", "cycles", "clocks", "ticks", "gflops", "tflops"};
  return units.contains(word) || word.ends_with("/s") || word.ends_with("/sec");
}

bool names_measurement(const std::string& word) {
  static const std::set<std::string> names = {"time",    "elapsed",   "took",       "duration",
                                              "latency", "bandwidth", "throughput", "speedup"};
  return names.contains(word);
}

// As %p prints those of Linux: 12 digits, high in the address space.
bool is_address(const std::string& number) {
  return number.size() == 14 && (number.starts_with("0x7") || number.starts_with("0x5"));
}

bool is_measurement(const CutLine& line, size_t index) {
  const std::vector<std::string> before = lower_words(line.texts[index]);
  const std::string& next = line.texts[index + 1];
  const std::vector<std::string> after = lower_words(next);
  // In "7, s = 3" the s is a name.
  const bool has_unit =
      !after.empty() && is_unit(after.front()) && next.find_first_of(",;:=") > next.find_first_not_of(" (");
  // As in "Time (ms): 3". Straight after a number, or the * that stands for one, a unit is that number's.
  const bool follows_unit = !before.empty() && is_unit(before.back()) && before.back() != "s" &&
                            (index == 0 || before.size() > 1) && line.texts[index].find('*') == std::string::npos;
  const bool is_named = follows_unit || (!before.empty() && names_measurement(before.back()));
  return has_unit || is_named || is_address(line.numbers[index]);
}

struct Departures {
  std::vector<CutLine> first;
  std::vector<CutLine> second;
};

// The lines that only one side has, by their shapes.
std::map<std::string, Departures> departures_of(const UnsteadyText::Lines& first, const UnsteadyText::Lines& second) {
  std::map<std::string, Departures> by_shape;
  for (const bool is_first : {true, false}) {
    UnsteadyText::Lines own;
    std::ranges::set_difference(is_first ? first : second, is_first ? second : first, std::back_inserter(own));
    for (const std::string& line : own) {
      CutLine cut = cut_at_numbers(line);
      Departures& departures = by_shape[cut.shape()];
      (is_first ? departures.first : departures.second).push_back(std::move(cut));
    }
  }
  return by_shape;
}

}  // namespace

bool looks_incidental(const std::string& line) {
  const CutLine cut = cut_at_numbers(line);
  for (size_t index = 0; index < cut.numbers.size(); ++index) {
    if (is_measurement(cut, index)) return true;
  }
  return std::ranges::any_of(lower_words(line), names_measurement);
}

void UnsteadyText::learn(const Lines& first, const Lines& second, bool is_plainest) {
  for (const auto& [shape, lines] : departures_of(first, second)) {
    const std::string example = (lines.first.empty() ? lines.second : lines.first).front().text();
    if (!is_plainest && !looks_incidental(example) && !patterns_.contains(shape)) continue;
    has_only_measurements_ &= looks_incidental(example);
    if (lines.first.size() != lines.second.size()) {
      if (dropped_shapes_.insert(shape).second) examples_.insert(example);
      continue;
    }
    for (size_t line = 0; line < lines.first.size(); ++line) {
      CutLine shown = lines.first[line];
      Numbers pattern;
      for (std::string& number : shown.numbers) {
        const bool is_steady = number == lines.second[line].numbers[pattern.size()];
        pattern.push_back(is_steady ? std::optional(number) : std::nullopt);
        if (!is_steady) number = "*";
      }
      patterns_[shape].insert(std::move(pattern));
      examples_.insert(shown.text());
    }
  }
}

void UnsteadyText::learn_measurements(const Lines& first, const Lines& second) {
  for (const auto& [shape, lines] : departures_of(first, second)) {
    if (lines.first.size() != lines.second.size()) continue;
    CutLine shown = lines.first.front();
    Numbers pattern(shown.numbers.size(), "");
    for (size_t index = 0; index < pattern.size(); ++index) {
      if (!is_measurement(shown, index)) continue;
      pattern[index].reset();
      shown.numbers[index] = "*";
    }
    if (std::ranges::count(pattern, Numbers::value_type()) > 0 && patterns_[shape].insert(pattern).second)
      examples_.insert(shown.text());
  }
}

UnsteadyText::Lines UnsteadyText::steady_part(const Lines& lines) const {
  if (examples_.empty()) return lines;
  Lines steady;
  for (const std::string& line : lines) {
    const CutLine cut = cut_at_numbers(line);
    if (dropped_shapes_.contains(cut.shape())) continue;
    CutLine masked = cut;
    const auto found = patterns_.find(cut.shape());
    for (const Numbers& pattern : found == patterns_.end() ? std::set<Numbers>() : found->second) {
      const auto fits = [](const auto& wanted, const std::string& number) {
        return !wanted || wanted->empty() || wanted == number;
      };
      if (!std::ranges::equal(pattern, cut.numbers, fits)) continue;
      for (size_t index = 0; index < pattern.size(); ++index)
        masked.numbers[index] = pattern[index] ? masked.numbers[index] : "*";
    }
    steady.push_back(masked.numbers == cut.numbers ? line : masked.text());
  }
  // If all that it prints changes, and not as timings do, nothing would be left to go by.
  const auto is_untouched = [&](const std::string& line) { return std::ranges::binary_search(lines, line); };
  if (!has_only_measurements_ && std::ranges::none_of(steady, is_untouched)) return lines;
  std::ranges::sort(steady);
  return steady;
}

std::string UnsteadyText::describe() const {
  if (examples_.empty()) return "";
  std::string text =
      has_only_measurements_
          ? "Timings and addresses are left out of the comparison:\n"
          : "What changes from run to run is left out of the comparison. If it is a result, look for a race:\n";
  size_t shown = 0;
  for (const std::string& example : examples_) {
    if (shown++ < kMostExamples) text += fmt::format("  {}\n", on_one_line(example.substr(0, kLongestExample)));
  }
  return shown > kMostExamples ? text + fmt::format("  and {} more\n", shown - kMostExamples) : text;
}

}  // namespace warpdiff
