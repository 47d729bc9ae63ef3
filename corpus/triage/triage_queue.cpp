#include "corpus/triage/triage_queue.h"

#include <algorithm>

namespace warpdiff {
namespace {

bool is_fault(const Hit& hit) { return hit.failure.outcome.verdict == Verdict::kFault; }

// All faults are of one kind, whatever their errors.
Outcome kind_of_hit(const Hit& hit) { return is_fault(hit) ? Outcome{Verdict::kFault} : hit.failure.outcome; }

}  // namespace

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
      std::ranges::find_if(waiting_, [&](const Waiting& one) { return !in_hand_.contains(kind_of_hit(one.hit)); });
  if (next == waiting_.end()) return std::nullopt;
  Hit hit = std::move(next->hit);
  waiting_.erase(next);
  if (is_fault(hit) || hit.failure.outcome.names_its_bug()) in_hand_.insert(kind_of_hit(hit));
  return hit;
}

void TriageQueue::finish(const Hit& hit) { in_hand_.erase(kind_of_hit(hit)); }

}  // namespace warpdiff
