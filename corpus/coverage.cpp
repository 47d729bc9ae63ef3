#include "corpus/coverage.h"

#include <algorithm>
#include <utility>

namespace warpdiff {

void Coverage::recall(const Segment& segment) {
  if (segment.coverage_key != news_.coverage_key) return;
  for (const CorpusEntry& entry : segment.entries) {
    all_.insert(entry.features.begin(), entry.features.end());
    note_holder(entry);
  }
  for (const auto& [strategy, features] : segment.reached) {
    by_strategy_[strategy].insert(features.begin(), features.end());
    all_.insert(features.begin(), features.end());
  }
}

size_t Coverage::reach(const std::string& strategy, const CompilerFeatures& features) {
  const size_t before = all_.size();
  Set& own = by_strategy_[strategy];
  for (const CompilerFeature feature : features) {
    if (!own.insert(feature).second) continue;
    news_.reached[strategy].push_back(feature);
    all_.insert(feature);
  }
  return all_.size() - before;
}

bool Coverage::lacks_holder(const CompilerFeatures& features) const {
  return !std::ranges::all_of(features, [&](CompilerFeature feature) { return held_.contains(feature); });
}

void Coverage::note_holder(const CorpusEntry& entry) {
  if (is_pass(entry.verdict)) held_.insert(entry.features.begin(), entry.features.end());
}

void Coverage::keep(CorpusEntry entry) {
  note_holder(entry);
  news_.entries.push_back(std::move(entry));
}

Segment Coverage::take_news() { return std::exchange(news_, {news_.coverage_key}); }

Counts Coverage::counts() const {
  Counts counts = {{"all", all_.size()}};
  for (const auto& [strategy, features] : by_strategy_) counts[strategy] = features.size();
  return counts;
}

}  // namespace warpdiff
