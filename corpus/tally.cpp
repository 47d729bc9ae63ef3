#include "corpus/tally.h"

#include <algorithm>

namespace warpdiff {
namespace {

constexpr size_t kMoments = 256;

// Work is spread evenly between two moments. Bugs and coverage count from the moment that has them.
Moment moment_at(const std::vector<Moment>& timeline, double seconds) {
  const auto after = std::ranges::upper_bound(timeline, seconds, {}, &Moment::seconds);
  if (after == timeline.begin()) return {};
  Moment moment = *std::prev(after);
  if (after == timeline.end()) return moment;
  const double share = (seconds - moment.seconds) / (after->seconds - moment.seconds);
  for (uint64_t Moment::*count : {&Moment::programs, &Moment::hits}) {
    const uint64_t gain = std::max((*after).*count, moment.*count) - moment.*count;
    moment.*count += static_cast<uint64_t>(share * static_cast<double>(gain));
  }
  return moment;
}

std::vector<Moment> merged_timeline(std::span<const Tally> parts, double end) {
  std::set<double> times;
  for (const Tally& part : parts) {
    for (const Moment& moment : part.timeline) times.insert(moment.seconds);
  }
  std::vector<Moment> timeline;
  for (const double seconds : times) {
    const bool is_close = !timeline.empty() && seconds - timeline.back().seconds < end / kMoments;
    if (is_close && seconds != *times.rbegin()) continue;
    Moment& sum = timeline.emplace_back(Moment{seconds});
    for (const Tally& part : parts) {
      const Moment moment = moment_at(part.timeline, seconds);
      sum.programs += moment.programs;
      sum.hits += moment.hits;
      sum.bugs = std::max(sum.bugs, moment.bugs);
      sum.coverage = std::max(sum.coverage, moment.coverage);
    }
  }
  return timeline;
}

}  // namespace

void Tally::add(const Tally& more) {
  for (Counts Tally::*counts : {&Tally::programs,
                                &Tally::statements,
                                &Tally::live_statements,
                                &Tally::hits,
                                &Tally::core_milliseconds,
                                &Tally::verdicts,
                                &Tally::examinations,
                                &Tally::hits_by_bug,
                                &Tally::generated,
                                &Tally::interpreted,
                                &Tally::reduction_seconds,
                                &Tally::bugs,
                                &Tally::mutations,
                                &Tally::phase_microseconds,
                                &Tally::health,
                                &Tally::hunt_programs,
                                &Tally::hunt_milliseconds,
                                &Tally::hunt_bugs,
                                &Tally::ptx_instructions,
                                &Tally::hunt_ptx_instructions}) {
    for (const auto& [key, count] : more.*counts) (this->*counts)[key] += count;
  }
  for (const auto& [key, count] : more.coverage) coverage[key] = std::max(coverage[key], count);
  for (Counts Tally::*state : {&Tally::split, &Tally::hunt_split, &Tally::lately_found, &Tally::lately_expected}) {
    if (!(more.*state).empty()) this->*state = more.*state;
  }
  ptx_opcodes.insert(more.ptx_opcodes.begin(), more.ptx_opcodes.end());
  sass_opcodes.insert(more.sass_opcodes.begin(), more.sass_opcodes.end());
}

void Tally::note_moment(uint64_t known_bugs) {
  timeline.push_back({seconds, total(programs), total(hits), known_bugs, count_of(coverage, "all")});
  if (timeline.size() <= kMoments) return;
  // The moment whose neighbours are closest together is missed least.
  const auto gap_without = [](auto moment) { return std::next(moment)->seconds - std::prev(moment)->seconds; };
  auto spare = timeline.begin() + 1;
  for (auto moment = spare; moment + 1 != timeline.end(); ++moment) {
    if (gap_without(moment) < gap_without(spare)) spare = moment;
  }
  timeline.erase(spare);
}

Tally merged(std::span<const Tally> parts) {
  Tally whole;
  for (const Tally& part : parts) {
    whole.add(part);
    whole.seconds = std::max(whole.seconds, part.seconds);
    whole.executed |= part.executed;
    for (uint64_t Positions::*position :
         {&Positions::seed, &Positions::pair_kernel, &Positions::chain_kernel, &Positions::mutant,
          &Positions::context_kernel, &Positions::tangle_kernel, &Positions::memory_kernel, &Positions::large_kernel,
          &Positions::cpp_kernel, &Positions::library_kernel}) {
      whole.next.*position = std::max(whole.next.*position, part.next.*position);
    }
    if (part.pair_kernels_a_pass > 0) whole.pair_kernels_a_pass = part.pair_kernels_a_pass;
  }
  whole.timeline = merged_timeline(parts, whole.seconds);
  return whole;
}

uint64_t count_of(const Counts& counts, const std::string& key) {
  const auto found = counts.find(key);
  return found == counts.end() ? 0 : found->second;
}

uint64_t total(const Counts& counts) {
  uint64_t sum = 0;
  for (const auto& [key, count] : counts) sum += count;
  return sum;
}

}  // namespace warpdiff
