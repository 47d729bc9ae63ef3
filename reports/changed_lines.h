#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpdiff {

// For each line of two texts, whether the other text lacks it.
struct ChangedLines {
  std::vector<bool> before;
  std::vector<bool> after;

  [[nodiscard]] size_t count() const;
};

ChangedLines changed_source_lines(std::string_view before, std::string_view after);
// Of tidied PTX or SASS. Addresses, the numbers of registers and labels, and the order of instructions do not count.
ChangedLines changed_instructions(std::string_view before, std::string_view after);

// The changed lines after a "-" or a "+", each with a few of those around it. Empty if there are none.
std::string as_diff(std::string_view before, std::string_view after, const ChangedLines& changed, size_t context);

}  // namespace warpdiff
