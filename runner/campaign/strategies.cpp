#include "runner/campaign/strategies.h"

#include <fmt/format.h>

#include <algorithm>

#include "generator/rng.h"
#include "runner/lab/measure.h"

namespace warpdiff {
namespace {

constexpr uint64_t kOneSampledIn = 32;

}  // namespace

Strategies::Strategies(const CampaignFolder& folder, const CampaignOptions& options, Say say)
    : folder_(folder),
      options_(options),
      say_(std::move(say)),
      maker_(options.generation),
      collector_(folder.root(), yardstick_of(options.rigs.front()), say_) {}

// The source that is furthest behind its share of the time.
const SourceInfo& Strategies::choose(double pairs_done) {
  const std::scoped_lock lock(mutex_);
  const SourceInfo* source = std::ranges::min(
      options_.sources, {}, [this](const SourceInfo* one) { return seconds_spent_[one->source] / one->share; });
  // A sweep by itself walks all pairs before any longer chain.
  if (options_.sources.front()->source == Source::kPairs && pairs_done < 1) {
    source = options_.sources.front();
    seconds_spent_.clear();
  }
  // Charged in advance, or every idle thread would pick the same source.
  seconds_spent_[source->source] += 1;
  return *source;
}

Subject Strategies::make_subject(const SourceInfo& source, uint64_t position, const Knowledge& knowledge) const {
  Generated generated = maker_.make(source.source, position);
  // A shunned seed gives way to a far one. The tries are few because the user may have asked for just that feature.
  for (int tries = 0; tries < 3 && source.source == Source::kRandom && knowledge.shuns(generated.program); ++tries) {
    position = combine(position, 0);
    generated = maker_.make(source.source, position);
  }
  (position % 2 == 0 ? knowledge.to_avoid : knowledge.to_avoid_lightly).avoid(generated.program);
  return {std::move(generated), fmt::format("{} {}", source.unit, position), position % kOneSampledIn == 0};
}

std::vector<Subject> Strategies::make(const Claim& claim, const Knowledge& knowledge, Tally&) {
  std::vector<Subject> subjects;
  for (uint64_t offset = 0; offset < claim.count; ++offset) {
    subjects.push_back(make_subject(*claim.source, claim.first + offset, knowledge));
  }
  return subjects;
}

void Strategies::learn(const Claim& claim, const std::vector<Subject>& subjects, BatchResult& result, double seconds) {
  collector_.collect(std::string(claim.source->strategy), subjects, result);
  const std::scoped_lock lock(mutex_);
  seconds_spent_[claim.source->source] += seconds - 1;
}

void Strategies::hear_of_bug(const Finding&, Tally&) {}

std::string Strategies::describe_split() const {
  Counts shares;
  for (const SourceInfo* source : options_.sources) shares[std::string(source->strategy)] += source->share;
  std::vector<std::string> parts;
  for (const auto& [name, share] : shares) parts.push_back(fmt::format("{} {}%", name, 100 * share / total(shares)));
  return fmt::to_string(fmt::join(parts, ", "));
}

void Strategies::save() { collector_.exchange(); }

void Strategies::note_state(Tally& tally) const { tally.coverage = collector_.counts(); }

}  // namespace warpdiff
