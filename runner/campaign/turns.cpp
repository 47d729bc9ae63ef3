#include "runner/campaign/turns.h"

#include <algorithm>

namespace warpdiff {
namespace {

// Charged when a turn is taken, or every idle thread would choose alike.
constexpr double kAdvanceSeconds = 1;

}  // namespace

std::string_view Turns::take(const Shares& shares) {
  const auto backlog = [this](const auto& entry) {
    return std::pair(spent_[entry.first] + (starts_with_everyone_ ? 0 : kAdvanceSeconds / entry.second), -entry.second);
  };
  // One that joins late is not owed the time before.
  double latest = 0;
  for (const auto& [name, spent] : spent_) latest = std::max(latest, spent);
  for (const auto& [name, share] : shares) spent_.try_emplace(name, latest);
  const auto& [name, share] = *std::ranges::min_element(shares, {}, backlog);
  spent_[name] += kAdvanceSeconds / share;
  return name;
}

void Turns::charge(std::string_view name, double seconds, double share) {
  spent_[name] += (seconds - kAdvanceSeconds) / share;
}

}  // namespace warpdiff
