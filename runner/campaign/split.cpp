#include "runner/campaign/split.h"

#include <algorithm>
#include <cmath>

namespace warpdiff {
namespace {

Shares in_proportion(Shares weights) {
  double all = 0;
  for (const auto& [name, weight] : weights) all += weight;
  for (auto& [name, weight] : weights) weight /= all;
  return weights;
}

}  // namespace

Split::Split(std::span<const Hunt> hunts, const Yields& yields) : yields_(yields) {
  for (const Hunt& hunt : hunts) entries_.emplace(hunt.name, Entry{&hunt});
}

Shares Split::by_hunt() const {
  Shares weights;
  for (const auto& [name, entry] : entries_) weights[name] = entry.hunt->weight * yields_.merit(Axis::kBuild, name);
  return in_proportion(std::move(weights));
}

Shares Split::by_unit(const Entry& entry) const {
  const Hunt& hunt = *entry.hunt;
  Shares weights;
  for (const SourceInfo* source : hunt.sources) {
    double& weight = weights[source->unit] = hunt.build != nullptr ? source->hunted_weight : source->weight;
    weight *= yields_.merit(Axis::kSource, source->unit);
    // A later pass has the same pairs, with other operands beside them.
    if (source->source == Source::kPairs) weight /= 1 + std::floor(entry.pair_passes);
  }
  return in_proportion(std::move(weights));
}

Shares Split::by_strategy() const {
  Shares shares;
  for (const auto& [name, of_hunt] : by_hunt()) {
    const Entry& entry = entries_.at(name);
    const Shares units = by_unit(entry);
    for (const SourceInfo* source : entry.hunt->sources) shares[source->strategy] += of_hunt * units.at(source->unit);
  }
  return shares;
}

Claim Split::choose(const PairPasses& pair_passes) {
  Entry& entry = entries_.at(turns_.take(by_hunt()));
  entry.pair_passes = pair_passes(*entry.hunt);
  return {entry.hunt, *std::ranges::find(entry.hunt->sources, entry.turns.take(by_unit(entry)), &SourceInfo::unit)};
}

void Split::charge(const Claim& claim, double seconds) {
  const auto entry = entries_.find(claim.hunt->name);
  if (entry == entries_.end()) return;
  turns_.charge(entry->first, seconds, by_hunt().at(entry->first));
  entry->second.turns.charge(claim.source->unit, seconds, by_unit(entry->second).at(claim.source->unit));
}

bool Split::withdraw(const Hunt& hunt) {
  if (entries_.size() == 1 && entries_.contains(hunt.name)) return false;
  entries_.erase(hunt.name);
  return true;
}

}  // namespace warpdiff
