#include "runner/campaign/split.h"

#include <algorithm>

namespace warpdiff {
namespace {

constexpr double kFloor = 0.15;
// The first pass over the pairs finds the most bugs, and it ends.
constexpr double kFirstPassFloor = 0.5;
constexpr double kFeaturesABug = 100;
constexpr double kPriorFeatures = 10;
constexpr double kPriorSeconds = 5;

}  // namespace

Split::Split(std::vector<const SourceInfo*> sources, int jobs, bool has_gpu, bool is_hunted)
    : sources_(std::move(sources)), has_gpu_(has_gpu), is_hunted_(is_hunted), yields_(jobs) {
  for (const SourceInfo* source : sources_) yields_.enter(source->strategy, kPriorFeatures, kPriorSeconds);
}

Shares Split::shares() const {
  Shares floors;
  for (const SourceInfo* source : sources_) {
    const bool is_favoured = source->source == Source::kPairs && is_first_pass_ && has_gpu_;
    floors[source->strategy] = std::max(floors[source->strategy], is_favoured ? kFirstPassFloor : kFloor);
  }
  return yields_.shares(std::move(floors));
}

double Split::share_of(const SourceInfo& source) const {
  return shares().at(source.strategy) * (is_hunted_ ? source.hunted_percent : source.percent) / 100;
}

const SourceInfo& Split::choose(double pairs_done) {
  is_first_pass_ = pairs_done < 1;
  // A sweep by itself walks all pairs before any longer chain.
  const bool must_chains_wait = is_first_pass_ && shares().size() == 1;
  Shares by_unit;
  for (const SourceInfo* source : sources_) {
    if (source->source != Source::kChains || !must_chains_wait) by_unit[source->unit] = share_of(*source);
  }
  return **std::ranges::find(sources_, turns_.take(by_unit), &SourceInfo::unit);
}

void Split::charge(const SourceInfo& source, double seconds, size_t new_features) {
  turns_.charge(source.unit, seconds, share_of(source));
  yields_.add(source.strategy, seconds, static_cast<double>(new_features));
}

void Split::credit_bug(std::string_view strategy) { yields_.add(strategy, 0, kFeaturesABug); }

}  // namespace warpdiff
