#pragma once

#include <optional>

#include "corpus/triage/trial.h"

namespace warpdiff {

// A warp that the compiler wrongly takes to be converged upsets whichever barrier, collective, atomic or uniform
// register comes next, each in its own way and often only in some launches. This cuts the kernel off after a call or a
// branch, and has the warp vote there. Gives the first such kernel that is wrong with the vote and right without it.
std::optional<Specimen> as_lost_convergence(const Program& reduced, Trial& trial, const TriageBackend& backend);

}  // namespace warpdiff
