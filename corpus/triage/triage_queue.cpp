#include "corpus/triage/triage_queue.h"

#include <algorithm>

#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

Labels kinds_of(const Hit& hit) {
  const Outcome& outcome = hit.failure.outcome;
  if (outcome.names_its_bug()) return {std::string(name_of(outcome.verdict)) + " " + outcome.signature};
  Labels kinds = unusual_control_in(constructs_of(hit.specimen.program));
  if (outcome.verdict == Verdict::kFault) kinds.emplace(name_of(outcome.verdict));
  return kinds;
}

}  // namespace

void TriageQueue::push(Hit hit, const Knowledge& knowledge) {
  Labels vocabulary;
  size_t cost = 0;
  if (!hit.failure.outcome.names_its_bug()) {
    vocabulary = vocabulary_of(hit.specimen.program);
    size_t familiar_cases = 0;
    for (const Knowledge::Entry& entry : knowledge.entries) {
      for (const CaseRef& known : entry.cases) {
        familiar_cases += std::ranges::includes(vocabulary, vocabulary_of(known->program)) ? 1 : 0;
      }
    }
    cost = (1 + familiar_cases) * count_statements(hit.specimen.program);
  }
  Labels kinds = kinds_of(hit);
  const auto place = std::ranges::upper_bound(waiting_, cost, {}, &Waiting::cost);
  waiting_.insert(place, {std::move(hit), std::move(vocabulary), std::move(kinds), cost});
}

std::optional<Hit> TriageQueue::pop(const Knowledge& knowledge) {
  const auto is_free = [&](const Waiting& one) { return shared(one.kinds, kinds_in_hand_).empty(); };
  const auto is_promising = [&](const Waiting& one) {
    return is_free(one) && std::ranges::none_of(knowledge.not_to_generate, [&](const Exclusion& exclusion) {
             return std::ranges::includes(one.vocabulary, exclusion.labels);
           });
  };
  auto next = std::ranges::find_if(waiting_, is_promising);
  if (next == waiting_.end()) next = std::ranges::find_if(waiting_, is_free);
  if (next == waiting_.end()) return std::nullopt;
  Hit hit = std::move(next->hit);
  kinds_in_hand_.merge(next->kinds);
  waiting_.erase(next);
  return hit;
}

void TriageQueue::finish(const Hit& hit) {
  for (const std::string& kind : kinds_of(hit)) kinds_in_hand_.erase(kind);
}

}  // namespace warpdiff
