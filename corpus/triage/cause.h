#pragma once

#include <optional>

#include "corpus/patterns/pattern.h"
#include "corpus/triage/trial.h"

namespace warpdiff {

// Finds by experiment where a reduced program's failure can be cured and which of its parts matter.
// The pattern's remedy has been seen to cure the program.
Cause find_cause(const Specimen& reduced, Trial& trial);

// A copy with the pattern's remedy applied wherever it matches, or nothing if it matches nowhere.
std::optional<Specimen> worked_round(Specimen specimen, const Pattern& pattern);

}  // namespace warpdiff
