#include <algorithm>
#include <unordered_set>

#include "corpus/reduce/agenda.h"
#include "corpus/reduce/halving.h"
#include "corpus/reduce/reduce.h"
#include "corpus/reduce/rename.h"
#include "generator/ir/validate.h"
#include "generator/ir/walk.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

// A batch's specimens cost this much at first. After a success the rest of a batch is mostly wasted, so it grows only
// while nothing succeeds.
constexpr double kFirstBatchCost = 1.5 * kCallCost;
constexpr double kLargestBatchCost = 6 * kCallCost;

// Listing the candidates of a larger program would take longer than a reduction may.
constexpr size_t kMostToList = 400;

class Reduction {
 public:
  Reduction(Program failing, const StillFails& still_fails, const ReductionLimits& limits)
      : best_(std::move(failing)),
        still_fails_(still_fails),
        limits_(limits),
        largest_batch_(std::max<size_t>(limits.largest_batch, 1)),
        agenda_(largest_batch_, limits.tells_bugs_apart) {}

  Program run() && {
    agenda_.begin(best_);
    double budget = kFirstBatchCost;
    while (!limits_.should_stop()) {
      const Batch batch = next_batch(budget);
      if (batch.specimens.empty()) break;
      budget = try_batch(batch) ? kFirstBatchCost : std::min(2 * budget, kLargestBatchCost);
    }
    if (Program renamed = with_canonical_names(best_); renamed != best_) try_alone(std::move(renamed));
    return std::move(best_);
  }

 private:
  struct Batch {
    std::vector<Candidate> candidates;
    std::vector<Specimen> specimens;
  };

  // A program that failed is never met again, since all later candidates are smaller. So one that is met again, in
  // the same batch or a later one, needs no answer.
  bool is_new(const Program& program) { return seen_.insert(std::hash<std::string>{}(print(program))).second; }

  Batch next_batch(double budget) {
    Batch batch;
    while (budget > 0 && batch.specimens.size() < largest_batch_ && !limits_.should_stop()) {
      std::optional<Candidate> candidate = agenda_.next();
      if (!candidate) break;
      Program program = build(best_, *candidate);
      if (validate(program) || !is_new(program)) continue;
      std::optional<Specimen> specimen = specimen_of(std::move(program));
      if (!specimen) {
        agenda_.note_unusable(*candidate);
        continue;
      }
      budget -= specimen_cost(candidate->statements);
      agenda_.note_asked(*candidate);
      batch.candidates.push_back(std::move(*candidate));
      batch.specimens.push_back(std::move(*specimen));
    }
    return batch;
  }

  bool try_batch(const Batch& batch) {
    const std::vector<bool> fails = still_fails_(batch.specimens);
    std::vector<size_t> successes;
    for (size_t index = 0; index < batch.specimens.size(); ++index) {
      if (fails.at(index)) successes.push_back(index);
    }
    if (successes.empty()) return false;

    std::ranges::stable_sort(successes, {}, [&](size_t index) { return batch.candidates[index].size; });
    best_ = batch.specimens[successes.front()].program;
    Program together = best_;
    for (const size_t index : successes) {
      agenda_.note_success(batch.candidates[index]);
      if (index != successes.front()) repeat_edit(together, batch.candidates[index]);
    }
    if (together != best_ && is_new(together)) try_alone(std::move(together));
    agenda_.begin(best_);
    return true;
  }

  void try_alone(Program program) {
    if (limits_.should_stop()) return;
    std::optional<Specimen> specimen = specimen_of(std::move(program));
    if (specimen && still_fails_({&*specimen, 1}).at(0)) best_ = std::move(specimen->program);
  }

  Program best_;
  const StillFails& still_fails_;
  const ReductionLimits& limits_;
  size_t largest_batch_;
  Agenda agenda_;
  std::unordered_set<size_t> seen_;  // Hashes of texts.
};

}  // namespace

Program reduce_code(Program failing, const StillFails& still_fails, const ReductionLimits& limits) {
  Program program = halved(with_needed_spellings(std::move(failing), still_fails, limits), still_fails, limits);
  if (count_statements(program) > kMostToList) return program;
  return Reduction(std::move(program), still_fails, limits).run();
}

}  // namespace warpdiff
