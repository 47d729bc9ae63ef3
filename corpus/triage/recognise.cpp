#include "corpus/triage/recognise.h"

namespace warpdiff {
namespace {

// A crash is recognised without them; more forms only keep generation away from it.
constexpr size_t kMostFormsOfACrash = 6;

}  // namespace

std::vector<std::string> bugs_to_blame(const Hit& hit, const Knowledge& knowledge, const TriageBackend& backend) {
  std::vector<const Knowledge::Entry*> suspects;
  for (const auto& entry : knowledge.entries) {
    if (!is_grouped_by_signature(entry->bug.failure.outcome.verdict) && entry->patterns.matches(hit.specimen.program)) {
      suspects.push_back(entry.get());
    }
  }
  std::vector<std::string> ids;
  if (suspects.size() > 1 && hit.failure.outcome.verdict == Verdict::kMismatch) {
    std::vector<Specimen> all_but_one(suspects.size(), hit.specimen);
    for (size_t spared = 0; spared < suspects.size(); ++spared) {
      for (const Knowledge::Entry* suspect : suspects) {
        if (suspect != suspects[spared]) suspect->patterns.avoid(all_but_one[spared].program);
      }
    }
    const std::vector<Outcome> outcomes = backend.test(all_but_one, hit.failure.build, true);
    for (size_t spared = 0; spared < suspects.size(); ++spared) {
      if (!is_pass(outcomes[spared].verdict)) ids.push_back(suspects[spared]->bug.id);
    }
  }
  if (ids.empty() && !suspects.empty()) ids.push_back(suspects.front()->bug.id);
  return ids;
}

std::optional<std::vector<std::string>> recognise(const Hit& hit, const Knowledge& knowledge,
                                                  const TriageBackend& backend) {
  if (is_grouped_by_signature(hit.failure.outcome.verdict)) {
    const Knowledge::Entry* entry = knowledge.with_signature(hit.failure.outcome);
    if (entry == nullptr) return std::nullopt;
    const bool teaches =
        entry->bug.examples.size() < kMostFormsOfACrash && !entry->patterns.matches(hit.specimen.program);
    return teaches ? std::nullopt : std::optional(std::vector{entry->bug.id});
  }
  Specimen treated = hit.specimen;
  if (!knowledge.wrong_code.avoid(treated.program) || !is_pass(backend.retest(treated, hit.failure).verdict)) {
    return std::nullopt;
  }
  return bugs_to_blame(hit, knowledge, backend);
}

}  // namespace warpdiff
