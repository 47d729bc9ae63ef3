#pragma once

#include <optional>

#include "corpus/triage/backend.h"
#include "corpus/triage/knowledge.h"
#include "corpus/triage/recurrence.h"

namespace warpdiff {

// What experiments on one reduced program add to the record.
struct Study {
  Ledger news;                 // The program's case and, if it can be reduced further, that one too, linked to it.
  CaseRef core;                // The smaller of the two.
  bool is_ever_right = false;  // Some build or remedy gets it right.
  std::string stage = {};
};

Twin twin_of(const CompiledCode& failing, const CompiledCode& cured);

// Wrong code has been reduced under `workarounds`.
// `earlier` is the case that the program is, if it has been recorded without evidence. Nothing if it has to stop.
std::optional<Study> study(const Specimen& reduced, const Failure& failure, const Recurrence& recurrence,
                           const Neighbours& neighbours, const Knowledge& knowledge, const PatternSet& workarounds,
                           const TriageBackend& backend, const CaseRef& earlier = {});

}  // namespace warpdiff
