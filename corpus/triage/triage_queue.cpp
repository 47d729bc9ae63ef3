#include "corpus/triage/triage_queue.h"

#include <algorithm>

namespace warpdiff {

int TriageQueue::forms_in(const Waiting& waiting, const KnownBug& bug) {
  const Outcome& outcome = waiting.hit.failure.outcome;
  if (is_grouped_by_signature(outcome.verdict) || is_grouped_by_signature(bug.failure.outcome.verdict)) {
    return outcome == bug.failure.outcome ? static_cast<int>(bug.examples.size()) : 0;
  }
  return static_cast<int>(std::ranges::count_if(bug.examples, [&](const Example& example) {
    return std::ranges::includes(waiting.vocabulary, vocabulary_of(example.program));
  }));
}

Hit TriageQueue::take(std::vector<Waiting>::iterator waiting) {
  Hit hit = std::move(waiting->hit);
  waiting_.erase(waiting);
  return hit;
}

std::optional<Hit> TriageQueue::push(Hit hit, const Knowledge& knowledge) {
  Labels vocabulary = vocabulary_of(hit.specimen.program);
  Waiting& added = waiting_.emplace_back(Waiting{std::move(hit), std::move(vocabulary)});
  for (const auto& entry : knowledge.entries) added.familiarity += forms_in(added, entry->bug);
  if (waiting_.size() <= capacity_) return std::nullopt;
  return take(std::ranges::max_element(waiting_, {}, &Waiting::familiarity));
}

std::optional<Hit> TriageQueue::pop() {
  if (waiting_.empty()) return std::nullopt;
  Hit taken = take(std::ranges::min_element(waiting_, {}, &Waiting::familiarity));
  // Its twins should not be examined beside it.
  for (Waiting& other : waiting_) {
    const Outcome& outcome = other.hit.failure.outcome;
    if (is_grouped_by_signature(outcome.verdict) && outcome == taken.failure.outcome) ++other.familiarity;
  }
  return taken;
}

void TriageQueue::note(const KnownBug& form) {
  for (Waiting& waiting : waiting_) waiting.familiarity += forms_in(waiting, form);
}

}  // namespace warpdiff
