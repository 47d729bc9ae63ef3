#include "corpus/triage/recognise.h"

namespace warpdiff {

int tries_to_be_cured(const Failure& failure) { return failure.needs_running() ? 8 : 1; }

std::vector<std::string> bugs_to_blame(const Hit& hit, const Knowledge& knowledge, const TriageBackend& backend) {
  std::vector<const Knowledge::Entry*> suspects;
  for (const Knowledge::Entry& entry : knowledge.entries) {
    if (entry.signatures.empty() && entry.patterns.matches(hit.specimen.program)) suspects.push_back(&entry);
  }
  std::vector<std::string> ids;
  if (suspects.size() > 1 && hit.failure.outcome.verdict == Verdict::kMismatch) {
    std::vector<Specimen> all_but_one(suspects.size(), hit.specimen);
    for (size_t spared = 0; spared < suspects.size(); ++spared) {
      for (const Knowledge::Entry* suspect : suspects) {
        if (suspect != suspects[spared]) suspect->patterns.avoid(all_but_one[spared].program);
      }
    }
    const std::vector<Outcome> outcomes = backend.test(all_but_one, hit.failure, 1);
    for (size_t spared = 0; spared < suspects.size(); ++spared) {
      if (!is_pass(outcomes[spared].verdict)) ids.push_back(suspects[spared]->id);
    }
  }
  if (ids.empty() && !suspects.empty()) ids.push_back(suspects.front()->id);
  return ids;
}

std::optional<std::vector<std::string>> recognise(const Hit& hit, const Knowledge& knowledge,
                                                  const TriageBackend& backend) {
  if (hit.failure.outcome.names_its_bug()) {
    const Knowledge::Entry* entry = knowledge.with_signature(hit.failure.outcome);
    return entry == nullptr ? std::nullopt : std::optional(std::vector{entry->id});
  }
  Specimen treated = hit.specimen;
  const int tries = tries_to_be_cured(hit.failure);
  if (!knowledge.by_cure.avoid(treated.program) || !is_pass(backend.retest(treated, hit.failure, tries).verdict)) {
    return std::nullopt;
  }
  return bugs_to_blame(hit, knowledge, backend);
}

}  // namespace warpdiff
