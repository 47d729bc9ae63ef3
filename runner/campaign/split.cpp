#include "runner/campaign/split.h"

#include <algorithm>
#include <cmath>

namespace warpdiff {
namespace {

constexpr double kFloor = 0.15;
// The first pass over the pairs finds the most bugs, and it ends.
constexpr double kFirstPassFloor = 0.5;
constexpr double kFeaturesABug = 1000;
constexpr double kHalfLifeSeconds = 180;
// A strategy that has not run is taken to yield this much, so that one batch does not decide.
constexpr double kPriorYield = 100;
constexpr double kPriorSeconds = 5;
// Charged when a batch is chosen, or every idle thread would pick the same source.
constexpr double kAdvanceSeconds = 1;

}  // namespace

Split::Split(std::vector<const SourceInfo*> sources, int jobs, bool has_gpu)
    : sources_(std::move(sources)), half_life_(kHalfLifeSeconds * jobs), has_gpu_(has_gpu) {
  for (const SourceInfo* source : sources_) records_[source->strategy] = {};
}

std::map<std::string_view, double> Split::shares() const {
  const auto rate_of = [](const Record& record) {
    return (record.yield + kPriorYield) / (record.seconds + kPriorSeconds);
  };
  std::map<std::string_view, double> shares;
  for (const SourceInfo* source : sources_) {
    const bool is_favoured = source->source == Source::kPairs && is_first_pass_ && has_gpu_;
    shares[source->strategy] = std::max(shares[source->strategy], is_favoured ? kFirstPassFloor : kFloor);
  }
  double rest = 1;
  double rates = 0;
  for (const auto& [strategy, record] : records_) {
    rest -= shares[strategy];
    rates += rate_of(record);
  }
  for (const auto& [strategy, record] : records_) shares[strategy] += rest * rate_of(record) / rates;
  return shares;
}

double Split::share_of(const SourceInfo& source) const { return shares().at(source.strategy) * source.percent / 100; }

const SourceInfo& Split::choose(double pairs_done) {
  is_first_pass_ = pairs_done < 1;
  const SourceInfo* source =
      std::ranges::min(sources_, {}, [this](const SourceInfo* one) { return turns_[one->source]; });
  // A sweep by itself walks all pairs before any longer chain.
  if (records_.size() == 1 && sources_.front()->source == Source::kPairs && is_first_pass_) {
    source = sources_.front();
    turns_.clear();
  }
  turns_[source->source] += kAdvanceSeconds / share_of(*source);
  return *source;
}

void Split::charge(const SourceInfo& source, double seconds, size_t new_features) {
  turns_[source.source] += (seconds - kAdvanceSeconds) / share_of(source);
  const double kept = std::exp2(-seconds / half_life_);
  for (auto& [strategy, record] : records_) record = {record.seconds * kept, record.yield * kept};
  records_[source.strategy].seconds += seconds;
  records_[source.strategy].yield += static_cast<double>(new_features);
}

void Split::credit_bug(std::string_view strategy) {
  if (const auto record = records_.find(strategy); record != records_.end()) record->second.yield += kFeaturesABug;
}

}  // namespace warpdiff
