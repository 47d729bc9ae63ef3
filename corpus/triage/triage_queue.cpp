#include "corpus/triage/triage_queue.h"

#include <algorithm>

namespace warpdiff {

void TriageQueue::push(Hit hit, const Knowledge& knowledge) {
  int familiarity = 0;
  if (!hit.failure.outcome.names_its_bug()) {
    const Labels vocabulary = vocabulary_of(hit.specimen.program);
    for (const Knowledge::Entry& entry : knowledge.entries) {
      for (const CaseRef& known : entry.cases) {
        familiarity += std::ranges::includes(vocabulary, vocabulary_of(known->program)) ? 1 : 0;
      }
    }
  }
  const auto place = std::ranges::upper_bound(waiting_, familiarity, {}, &Waiting::familiarity);
  waiting_.insert(place, {std::move(hit), familiarity});
}

std::optional<Hit> TriageQueue::pop() {
  const auto next =
      std::ranges::find_if(waiting_, [&](const Waiting& one) { return !in_hand_.contains(one.hit.failure.outcome); });
  if (next == waiting_.end()) return std::nullopt;
  Hit hit = std::move(next->hit);
  waiting_.erase(next);
  if (hit.failure.outcome.names_its_bug()) in_hand_.insert(hit.failure.outcome);
  return hit;
}

}  // namespace warpdiff
