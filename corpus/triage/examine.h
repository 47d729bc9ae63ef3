#pragma once

#include <functional>

#include "corpus/triage/backend.h"
#include "corpus/triage/catalog.h"
#include "corpus/triage/hit.h"

namespace warpdiff {

// Told what an examination discovers, as it does.
struct Discoveries {
  std::function<void(Finding)> new_bug;           // Confirmed in fresh processes. Its setting is left empty.
  std::function<void(const KnownBug&)> new_form;  // Holds one example; follows new_bug for a bug's first.
  // Asked, under the lock for grouping, before a confirmed bug is taken for new. False if the catalog has meanwhile
  // learnt from other processes, so that its kin must be looked for again.
  std::function<bool(const Finding&)> claim = [](const Finding&) { return true; };
};

struct Examination {
  enum class End : uint8_t {
    kExplained,
    kFlaky,        // It did not fail again.
    kDisputed,     // Every build contradicts the interpreter and nothing cures it, so the interpreter is suspect.
    kInterrupted,  // The backend said to stop.
  };
  End end = End::kExplained;
  std::vector<std::string> bugs = {};    // The ids of those that the hit holds.
  std::optional<Program> disputed = {};  // Reduced.
  std::vector<double> reduction_seconds = {};
};

// Reduces and groups until every bug in the hit is known.
Examination examine(const Hit& hit, Catalog& catalog, const TriageBackend& backend, const Discoveries& discoveries);

}  // namespace warpdiff
