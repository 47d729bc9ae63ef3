#pragma once

#include <optional>

#include "corpus/triage/trial.h"

namespace warpdiff {

// What a report shows.
struct Exhibit {
  Program failing;
  std::optional<Program> cured = {};  // The same with a workaround, which was seen to give the right answer.
};

// The witness as a person would have written it, as far as it still fails and is still cured: with small, ordinary
// inputs, without what it does not use, and without the guards against overflow and NaN that its own values do not
// need.
Exhibit exhibit_of(const Program& witness, const std::optional<Pattern>& cure, Trial& trial);

}  // namespace warpdiff
