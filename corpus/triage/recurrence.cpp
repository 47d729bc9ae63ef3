#include "corpus/triage/recurrence.h"

#include <algorithm>
#include <map>

namespace warpdiff {
namespace {

struct Tries {
  int first;
  int further;  // Unless all the first ones fail alike.
};

Tries tries_to_measure(Verdict verdict) {
  if (verdict == Verdict::kCompilerTimeout || verdict == Verdict::kLoadFailure) return {1, 0};
  return fails_to_compile(verdict) ? Tries{3, 13} : Tries{16, 240};
}

bool is_right_unoptimised(const Specimen& specimen, const Failure& failure, int tries, const TriageBackend& backend) {
  const Outcome outcome = backend.retest(specimen, {failure.outcome, contrasting_build(failure.build)}, tries);
  return !is_bug(outcome.verdict) || fails_to_compile(outcome.verdict);
}

}  // namespace

std::optional<Recurrence> measure_recurrence(const Specimen& specimen, const Failure& failure,
                                             const TriageBackend& backend, Processes processes) {
  const Verdict verdict = failure.outcome.verdict;
  if (!is_bug(verdict)) return std::nullopt;
  const Tries tries = tries_to_measure(verdict);
  std::vector<Outcome> seen = backend.repeat(specimen, failure, tries.first, processes);
  const bool has_stalled = std::ssize(seen) < tries.first;
  if (!has_stalled && tries.further > 0 && std::ranges::count(seen, failure.outcome) < tries.first) {
    std::ranges::copy(backend.repeat(specimen, failure, tries.further, processes), std::back_inserter(seen));
  }

  std::map<Outcome, int> counts;
  for (const Outcome& outcome : seen) {
    if (outcome.verdict == verdict) ++counts[outcome];
  }
  Recurrence recurrence = {{0, static_cast<int>(seen.size()), counts.size() > 1}};
  for (const auto& [outcome, count] : counts) {
    recurrence.rate.failures += count;
    recurrence.outcomes.push_back(outcome);
  }
  std::ranges::stable_sort(recurrence.outcomes, std::greater<>(), [&](const Outcome& one) { return counts[one]; });
  const Rate& rate = recurrence.rate;
  if (rate.failures == rate.tries) return recurrence;

  // One wrong value or crash among so many may be the machine's. No launch follows a fault or a hang.
  const int least = verdict == Verdict::kFault || verdict == Verdict::kHang ? 1 : 2;
  if (rate.failures < least) return std::nullopt;
  if (failure.needs_running() && !is_right_unoptimised(specimen, failure, tries.first + tries.further, backend)) {
    return std::nullopt;
  }
  return recurrence;
}

}  // namespace warpdiff
