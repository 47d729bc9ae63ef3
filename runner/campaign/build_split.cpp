#include "runner/campaign/build_split.h"

namespace warpdiff {
namespace {

// So much goes by weight alone, so that no hunt ever stops.
constexpr double kShareByWeight = 0.4;
constexpr double kPriorBugsAWeight = 0.125;
constexpr double kPriorHuntSeconds = 60;

}  // namespace

void BuildSplit::enter(std::string_view hunt, int weight) {
  weights_[hunt] = weight;
  yields_.enter(hunt, kPriorBugsAWeight * weight, kPriorHuntSeconds);
}

bool BuildSplit::withdraw(std::string_view hunt) {
  if (weights_.size() == 1 && weights_.contains(hunt)) return false;
  weights_.erase(hunt);
  return true;
}

Shares BuildSplit::shares() const {
  double all = 0;
  for (const auto& [hunt, weight] : weights_) all += weight;
  Shares floors = weights_;
  for (auto& [hunt, floor] : floors) floor *= kShareByWeight / all;
  return yields_.shares(std::move(floors));
}

void BuildSplit::charge(std::string_view hunt, double seconds) {
  if (!weights_.contains(hunt)) return;
  turns_.charge(hunt, seconds, shares().at(hunt));
  yields_.add(hunt, seconds, 0);
}

}  // namespace warpdiff
