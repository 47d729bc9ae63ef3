#include "runner/campaign/strategies.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "generator/ir/walk.h"
#include "generator/rng.h"
#include "generator/text/text.h"
#include "runner/harness/measure.h"

namespace warpdiff {
namespace {

constexpr uint64_t kOneSampledIn = 32;
// Mutating costs far less than compiling, so each guided program is the best of several. Some of those are newly
// generated, since mutation only varies what the corpus has.
constexpr size_t kMutantsAProgram = 2;
constexpr int kFreshAProgram = 3;
// Bugs have neighbours, which neither features nor novelty can show. These need not compete.
constexpr uint32_t kOneBesideABugIn = 32;
constexpr uint64_t kMutantStream = 0x9d1d;

const PatternSet& patterns_for(uint64_t position, const Knowledge& knowledge) {
  return position % 2 == 0 ? knowledge.to_avoid : knowledge.to_avoid_lightly;
}

std::string origin_of(const SourceInfo& source, uint64_t position) {
  return fmt::format("{} {}", source.unit, position);
}

// The power of two above its statements.
std::string size_class_of(const Program& program) { return std::to_string(std::bit_ceil(count_statements(program))); }

Counts in_percent(const Shares& shares) {
  Counts percents;
  for (const auto& [name, share] : shares) percents[std::string(name)] = std::lround(100 * share);
  return percents;
}

}  // namespace

Strategies::Strategies(const CampaignFolder& folder, const CampaignOptions& options, const Tally& earlier,
                       const Say& say)
    : measured_build_(measured_build(options.testbeds.front()).name),
      may_skip_seeds_(options.sources.size() == kSources.size()),
      hunts_(hunts_of(options)),
      nursery_(options.generation),
      collector_(folder.root(), coverage_key_of(options.testbeds.front()), say),
      guide_(folder.root(), coverage_key_of(options.testbeds.front()), held_to_profile(options.generation), say),
      yields_(earlier),
      split_(hunts_, yields_) {
  for (const Hunt& hunt : hunts_) makers_.emplace(&hunt, hunt.generation);
}

Claim Strategies::choose(const Split::PairPasses& pair_passes) {
  const std::scoped_lock lock(mutex_);
  return split_.choose(pair_passes);
}

bool Strategies::give_up(const Hunt& hunt) {
  const std::scoped_lock lock(mutex_);
  return split_.withdraw(hunt);
}

bool Strategies::is_out_of_favour(const Generated& generated, uint64_t seed) const {
  constexpr uint32_t kScale = 1000;
  const std::string size = size_class_of(generated.program);
  const std::scoped_lock lock(mutex_);
  const double favour =
      yields_.merit_against_best(Axis::kProfile, generated.profile) * yields_.merit_against_best(Axis::kSize, size);
  return Rng(~seed).below(kScale) >= favour * kScale;
}

bool Strategies::is_useless(const Program& program, const Hunt& hunt, const Knowledge& knowledge) const {
  return is_excluded(program, knowledge.not_to_generate, main_build_of(hunt));
}

std::string_view Strategies::main_build_of(const Hunt& hunt) const {
  return hunt.build != nullptr ? hunt.build->name : measured_build_;
}

Subject Strategies::make_subject(const Claim& claim, uint64_t position, const Knowledge& knowledge) const {
  const SourceInfo& source = *claim.source;
  const ProgramMaker& maker = makers_.at(claim.hunt);
  Generated generated = maker.make(source, position, operations_to_leave_out(knowledge, main_build_of(*claim.hunt)));
  const auto give_way_while = [&](const auto& holds) {
    // The tries are few because the user may have asked for just that feature.
    for (int tries = 0; tries < 3 && holds(); ++tries) {
      position = combine(position, 0);
      generated = maker.make(source, position);
    }
  };
  if (may_skip_seeds_ && source.source == Source::kRandom)
    give_way_while([&] { return is_out_of_favour(generated, position); });
  if (source.strategy != "sweep") give_way_while([&] { return is_useless(generated.program, *claim.hunt, knowledge); });
  patterns_for(position, knowledge).avoid(generated.program);
  return {std::move(generated), origin_of(source, position), position % kOneSampledIn == 0};
}

Subject Strategies::make_mutant(const Claim& claim, uint64_t position, std::span<const Parents> orders,
                                const Knowledge& knowledge, Tally& tally) {
  const auto steer = [&](Program& program) {
    if (is_useless(program, *claim.hunt, knowledge)) return false;
    patterns_for(position, knowledge).avoid(program);
    return true;
  };
  Rng rng(combine(kMutantStream, position));
  std::optional<Offspring> offspring;
  if (rng.below(kOneBesideABugIn) == 0) {
    const std::array beside_bug = {Parents{guide_.pick_bug(rng)}};
    offspring = nursery_.breed(beside_bug, 0, steer, rng, tally.mutations);
  }
  if (!offspring) offspring = nursery_.breed(orders, kFreshAProgram, steer, rng, tally.mutations);
  if (!offspring) return make_subject(claim, position, knowledge);
  return {std::move(offspring->generated), origin_of(*claim.source, position), position % kOneSampledIn == 0,
          offspring->expected};
}

std::vector<Subject> Strategies::make(const Claim& claim, const Knowledge& knowledge, Tally& tally) {
  std::vector<Subject> subjects;
  if (claim.source->source != Source::kMutants) {
    for (uint64_t offset = 0; offset < claim.count; ++offset) {
      subjects.push_back(make_subject(claim, claim.first + offset, knowledge));
    }
    return subjects;
  }
  const std::vector<Parents> orders = guide_.choose(claim.count * kMutantsAProgram, claim.first, tally);
  for (uint64_t offset = 0; offset < claim.count; ++offset) {
    const auto own = std::span(orders).subspan(offset * kMutantsAProgram, kMutantsAProgram);
    subjects.push_back(make_mutant(claim, claim.first + offset, own, knowledge, tally));
  }
  return subjects;
}

void Strategies::learn(const Claim& claim, const std::vector<Subject>& subjects, const BatchResult& result,
                       double seconds) {
  collector_.collect(std::string(claim.source->strategy), subjects, result);
  // The other strategies' programs reach the guide through the corpus.
  if (claim.source->source == Source::kMutants) {
    std::vector<Lesson> lessons;
    for (size_t position = 0; position < subjects.size(); ++position) {
      const auto& [verdict, features] = result.readings[position];
      if (is_pass(verdict) && !features.empty())
        lessons.push_back({print(subjects[position].generated.program), features});
    }
    guide_.teach(std::move(lessons));
  }
  const std::scoped_lock lock(mutex_);
  split_.charge(claim, seconds);
  yields_.charge(Axis::kBuild, claim.hunt->name, seconds);
  yields_.charge(Axis::kSource, claim.source->unit, seconds);
  if (claim.source->source != Source::kRandom) return;
  // A module is compiled as a whole, so each program is charged by its size.
  const double seconds_a_statement =
      seconds / static_cast<double>(std::max<uint64_t>(total(result.tally.statements), 1));
  for (const Subject& subject : subjects) {
    const double own = seconds_a_statement * static_cast<double>(count_statements(subject.generated.program));
    yields_.charge(Axis::kProfile, subject.generated.profile, own);
    yields_.charge(Axis::kSize, size_class_of(subject.generated.program), own);
  }
}

void Strategies::hear_of_bug(const Announcement& finding, Tally& tally) {
  auto hunt = std::ranges::find(hunts_, finding.hunted_in, &Hunt::name);
  if (hunt == hunts_.end()) hunt = hunts_.begin();
  for (const SourceInfo& source : kSources) {
    if (!finding.origin.starts_with(source.unit)) continue;
    ++tally.bugs[std::string(source.strategy)];
    ++tally.hunt_bugs[hunt->name];
    const uint64_t position = std::strtoull(finding.origin.c_str() + source.unit.size(), nullptr, 10);
    const std::scoped_lock lock(mutex_);
    yields_.credit_bug(Axis::kBuild, hunt->name);
    yields_.credit_bug(Axis::kSource, source.unit);
    if (source.source != Source::kRandom) continue;
    const Generated generated = makers_.at(&*hunt).make(source, position);
    yields_.credit_bug(Axis::kProfile, generated.profile);
    yields_.credit_bug(Axis::kSize, size_class_of(generated.program));
  }
}

std::string Strategies::describe_split() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> parts;
  for (const auto& [name, percent] : in_percent(hunts_.size() > 1 ? split_.by_hunt() : split_.by_strategy())) {
    parts.push_back(fmt::format("{} {}%", name, percent));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

void Strategies::save() { collector_.exchange(); }

void Strategies::note_state(Tally& tally) const {
  tally.coverage = collector_.counts();
  const std::scoped_lock lock(mutex_);
  tally.split = in_percent(split_.by_strategy());
  tally.hunt_split = in_percent(split_.by_hunt());
  yields_.save(tally);
}

}  // namespace warpdiff
