#include "corpus/reduce/agenda.h"

#include <algorithm>
#include <cmath>

#include "generator/edit/declarations.h"
#include "generator/rng.h"

namespace warpdiff {
namespace {

constexpr size_t kTypicalBatch = 6;
// The promise left to a candidate that an answer speaks squarely against, and the least that is worth trying before
// the next stage's candidates.
constexpr double kSlimPromise = 0.1;
constexpr double kFairPromise = 0.25;
// What a step is worth that makes the program plainer but no shorter.
constexpr double kLeastGain = 0.05;

// Listing a candidate costs this many milliseconds for each unit of the program's bulk. Where a large program gives
// way only in small steps, listing every stage after each step would cost far more than compiling does.
constexpr double kListingCost = 0.0005;

double ratio(size_t part, size_t whole) { return static_cast<double>(part) / static_cast<double>(whole); }

Part fingerprint_of(const Candidate& candidate) {
  Part fingerprint = std::hash<std::string_view>{}(candidate.pass->name);
  for (const Part part : candidate.removed) fingerprint = combine(fingerprint, part);
  return fingerprint;
}

size_t count_shared(const Parts& left, const Parts& right) {
  size_t count = 0;
  for (auto one = left.begin(), other = right.begin(); one != left.end() && other != right.end();) {
    const Part least = std::min(*one, *other);
    count += *one == *other ? 1 : 0;
    one += *one == least ? 1 : 0;
    other += *other == least ? 1 : 0;
  }
  return count;
}

bool has_unused_declarations(const Program& program) {
  Program swept = program;
  sweep_declarations(swept);
  return swept != program;
}

}  // namespace

Agenda::Agenda(size_t largest_batch, bool may_slip)
    : call_share_(kCallCost / static_cast<double>(std::min(largest_batch, kTypicalBatch))), may_slip_(may_slip) {}

void Agenda::begin(const Program& program) {
  program_ = &program;
  anatomy_ = anatomy_of(program);
  stages_opened_ = 0;
  listing_debt_ = 0;
  entries_.clear();
  for (Parts& refused : refused_) refused = without(refused, without(refused, anatomy_.parts));
  std::erase_if(refused_, [](const Parts& refused) { return refused.empty(); });
}

std::optional<Candidate> Agenda::next() {
  const auto find_best = [&] {
    return std::ranges::max_element(entries_, {}, [&](const Entry& entry) { return priority_of(entry); });
  };
  auto best = find_best();
  const auto wants_more = [&] {
    return best == entries_.end() || (!priority_of(*best).first && listing_debt_ < kCallCost);
  };
  while (wants_more() && open_next_stage()) best = find_best();
  if (best == entries_.end()) return std::nullopt;
  Candidate candidate = std::move(best->candidate);
  entries_.erase(best);
  return candidate;
}

// All stages come twice: the second time dead code stays, because a crash may need it.
bool Agenda::open_next_stage() {
  if (stages_opened_ == 2 * kStageCount) return false;
  const auto stage = static_cast<Stage>(stages_opened_ % kStageCount);
  Cleanup cleanup = Cleanup::kDeadCode;
  if (stages_opened_++ >= kStageCount) {
    cleanup = has_unused_declarations(*program_) ? Cleanup::kNothing : Cleanup::kDeclarations;
  }
  for (const Pass& pass : all_passes()) {
    if (pass.stage != stage || (pass.may_slip && !may_slip_)) continue;
    for (Candidate& candidate : candidates_of(*program_, anatomy_, pass, cleanup)) add(std::move(candidate));
  }
  return true;
}

void Agenda::add(Candidate candidate) {
  listing_debt_ += kListingCost * static_cast<double>(anatomy_.size.bulk);
  double promise = unusable_.contains(fingerprint_of(candidate)) ? kSlimPromise * kSlimPromise : 1;
  for (const Parts& refused : refused_) promise *= promise_after(refused, candidate);
  entries_.push_back({std::move(candidate), promise});
}

// High if the candidate keeps most of what the refused one removed, or keeps little else.
double Agenda::promise_after(const Parts& refused, const Candidate& candidate) const {
  const size_t restored = refused.size() - count_shared(refused, candidate.removed);
  const size_t most = std::min(refused.size(), anatomy_.parts.size() - candidate.removed.size());
  return most == 0 ? 1 : kSlimPromise + (1 - kSlimPromise) * std::sqrt(ratio(restored, most));
}

// With nothing else known, this is the chance that the cause of the failure is kept.
double Agenda::share_kept(const Candidate& candidate) const {
  return std::min(1.0, ratio(candidate.size.bulk, anatomy_.size.bulk));
}

std::pair<bool, double> Agenda::priority_of(const Entry& entry) {
  const Candidate& candidate = entry.candidate;
  const Record& record = successes_[candidate.pass];
  const double promise = entry.promise * record.actual / record.expected;
  const double gain = kLeastGain - std::log(share_kept(candidate));
  const double cost = call_share_ + specimen_cost(candidate.statements);
  return {promise >= kFairPromise, promise * share_kept(candidate) * gain / cost};
}

void Agenda::note_asked(const Candidate& candidate) {
  successes_[candidate.pass].expected += share_kept(candidate) / 2;
  listing_debt_ -= call_share_ + specimen_cost(candidate.statements);
  refused_.push_back(candidate.removed);
  for (Entry& entry : entries_) entry.promise *= promise_after(candidate.removed, entry.candidate);
}

void Agenda::note_success(const Candidate& candidate) {
  ++successes_[candidate.pass].actual;
  std::erase(refused_, candidate.removed);
}

void Agenda::note_unusable(const Candidate& candidate) { unusable_.insert(fingerprint_of(candidate)); }

}  // namespace warpdiff
