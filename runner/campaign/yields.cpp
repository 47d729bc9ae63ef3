#include "runner/campaign/yields.h"

#include <algorithm>
#include <cmath>

namespace warpdiff {
namespace {

constexpr double kHalfLifeSeconds = 180;
// Charged when a turn is taken, or every idle thread would choose alike.
constexpr double kAdvanceSeconds = 1;

}  // namespace

Yields::Yields(int jobs) : half_life_(kHalfLifeSeconds * jobs) {}

void Yields::enter(std::string_view name, double prior, double prior_seconds) {
  records_[name] = {prior, prior_seconds};
}

void Yields::add(std::string_view name, double seconds, double yield) {
  const double kept = std::exp2(-seconds / half_life_);
  for (auto& [other, record] : records_) {
    record.seconds = record.seconds * kept + (other == name ? seconds : 0);
    record.yield = record.yield * kept + (other == name ? yield : 0);
  }
}

Shares Yields::shares(Shares floors) const {
  const auto rate_of = [this](std::string_view name) {
    const Record& record = records_.at(name);
    return (record.yield + record.prior) / (record.seconds + record.prior_seconds);
  };
  double rest = 1;
  double rates = 0;
  for (const auto& [name, floor] : floors) {
    rest -= floor;
    rates += rate_of(name);
  }
  for (auto& [name, share] : floors) share += rest * rate_of(name) / rates;
  return floors;
}

std::string_view Turns::take(const Shares& shares) {
  const auto backlog = [this](const auto& entry) { return std::pair(spent_[entry.first], -entry.second); };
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
