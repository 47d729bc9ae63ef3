#include "runner/campaign/yields.h"

#include <algorithm>
#include <cmath>

namespace warpdiff {
namespace {

// Counted in bugs, not seconds, so that it suits a campaign of minutes and one of weeks.
constexpr double kHalfLifeBugs = 24;
// Everyone starts with so many, found as expected, so that one lucky hit does not decide.
constexpr double kPriorBugs = 2;
// Triage takes a while, so a bug may come from the time before the last one.
constexpr double kTimeCarriedOver = 0.5;
constexpr double kStoredUnitsABug = 1000;

}  // namespace

Yields::Yields(const Tally& earlier) {
  for (size_t axis = 0; axis < rivals_.size(); ++axis) {
    for (const auto& [key, expected] : earlier.lately_expected) {
      if (!key.starts_with(kAxisNames[axis])) continue;
      rivals_[axis][key.substr(kAxisNames[axis].size())] = {
          static_cast<double>(count_of(earlier.lately_found, key)) / kStoredUnitsABug,
          static_cast<double>(expected) / kStoredUnitsABug};
    }
  }
}

void Yields::save(Tally& tally) const {
  for (size_t axis = 0; axis < rivals_.size(); ++axis) {
    for (const auto& [name, record] : rivals_[axis]) {
      const std::string key = std::string(kAxisNames[axis]) + name;
      tally.lately_found[key] = std::lround(record.found * kStoredUnitsABug);
      tally.lately_expected[key] = std::lround(record.expected * kStoredUnitsABug);
    }
  }
}

void Yields::charge(Axis axis, std::string_view name, double seconds) {
  rivals_[static_cast<size_t>(axis)][std::string(name)].recent_seconds += seconds;
}

void Yields::credit_bug(Axis axis, std::string_view name) {
  Rivals& rivals = rivals_[static_cast<size_t>(axis)];
  double seconds = 0;
  for (const auto& [rival, record] : rivals) seconds += record.recent_seconds;
  if (seconds == 0) return;
  const double kept = std::exp2(-1 / kHalfLifeBugs);
  for (auto& [rival, record] : rivals) {
    record = {record.found * kept, record.expected * kept + record.recent_seconds / seconds,
              record.recent_seconds * kTimeCarriedOver};
  }
  rivals[std::string(name)].found += 1;
}

double Yields::merit(Axis axis, std::string_view name) const {
  const Rivals& rivals = rivals_[static_cast<size_t>(axis)];
  const auto own = rivals.find(name);
  return own == rivals.end() ? 1 : (own->second.found + kPriorBugs) / (own->second.expected + kPriorBugs);
}

double Yields::merit_against_best(Axis axis, std::string_view name) const {
  double best = 1;
  for (const auto& [rival, record] : rivals_[static_cast<size_t>(axis)]) best = std::max(best, merit(axis, rival));
  return merit(axis, name) / best;
}

}  // namespace warpdiff
