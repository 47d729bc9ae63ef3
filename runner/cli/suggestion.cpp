#include "runner/cli/suggestion.h"

#include <algorithm>

namespace warpdiff {
namespace {

constexpr size_t kMostSlips = 2;

// Letters to add, drop or change, and neighbours to swap.
size_t slips_between(const std::string& typed, const std::string& name) {
  const size_t width = name.size() + 1;
  std::vector<size_t> table((typed.size() + 1) * width);
  const auto slips = [&](size_t row, size_t column) -> size_t& { return table[(row * width) + column]; };
  for (size_t row = 0; row <= typed.size(); ++row) {
    for (size_t column = 0; column < width; ++column) {
      size_t& least = slips(row, column) = std::max(row, column);
      if (row == 0 || column == 0) continue;
      least = std::min({slips(row - 1, column) + 1, slips(row, column - 1) + 1,
                        slips(row - 1, column - 1) + (typed[row - 1] == name[column - 1] ? 0 : 1)});
      if (row > 1 && column > 1 && typed[row - 1] == name[column - 2] && typed[row - 2] == name[column - 1]) {
        least = std::min(least, slips(row - 2, column - 2) + 1);
      }
    }
  }
  return table.back();
}

}  // namespace

std::string did_you_mean(const std::string& typed, const std::vector<std::string>& names) {
  std::string suggestion;
  size_t fewest = kMostSlips + 1;
  for (const std::string& name : names) {
    const size_t slips = typed.size() > kMostSlips && name.starts_with(typed) ? 1 : slips_between(typed, name);
    if (slips >= fewest) continue;
    fewest = slips;
    suggestion = "; did you mean \"" + name + "\"?";
  }
  return suggestion;
}

}  // namespace warpdiff
