#pragma once

#include <optional>
#include <vector>

#include "corpus/record/case.h"
#include "corpus/record/dedup_evidence.h"
#include "corpus/triage/trial.h"

namespace warpdiff {

// What remedies showed of a reduced program.
struct Remedies {
  Cause cause;  // Its pattern's remedy has been seen to cure the program.
  std::vector<Cure> cures = {};
  std::vector<Cure> culprit_cures = {};
  std::vector<Program> twins = {};      // The program with each remedy that cures it.
  std::optional<Program> culprit = {};  // One that only computes a value which is wrong whatever consumes it.
};

// Finds by experiment where a reduced program's failure can be cured and which of its parts matter. The witness is the
// same code on the fewest threads.
Remedies try_remedies(const Specimen& reduced, const Program& witness, Trial& trial);

// A copy with the pattern's remedy applied wherever it matches, or nothing if it matches nowhere.
std::optional<Specimen> worked_round(Specimen specimen, const Pattern& pattern);

}  // namespace warpdiff
