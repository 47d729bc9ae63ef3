#pragma once

#include <optional>
#include <vector>

#include "corpus/triage/backend.h"

namespace warpdiff {

// A failure that has been seen again.
struct Recurrence {
  Rate rate;
  std::vector<Outcome> outcomes;  // Each way in which it failed, the commonest first.
};

// Tries a specimen that has failed so once, often enough to tell how steadily it does. Nothing if it shows too seldom
// to accuse the compiler, or if the specimen is unsteady without optimisation too.
std::optional<Recurrence> measure_recurrence(const Specimen& specimen, const Failure& failure,
                                             const TriageBackend& backend, Processes processes);

}  // namespace warpdiff
