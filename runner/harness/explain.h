#pragma once

#include <functional>

#include "corpus/triage/backend.h"
#include "runner/harness/harness.h"

namespace warpdiff {

// Whether its PTX is made for another architecture than `arch`, and assembled for that one only so that it can run.
bool is_retargeted(const BuildMode& mode, Arch arch);

// The modes that tell most about a failure. One that stalls is tried in few.
std::vector<const BuildMode*> modes_to_try(const Failure& failure, const Testbed& testbed,
                                           Builds builds = Builds::kAll);

// Judges those modes. Names the stage only for a failure of code that compiles.
Explanation try_other_modes(const Failure& failure, const Testbed& testbed,
                            const std::function<Verdict(const BuildMode&)>& verdict_in, Builds builds = Builds::kAll);

// Tries the source in other build modes. The stage at fault is the last step whose replacement cures the failure,
// unless the PTX shows that it was wrong before.
Explanation explain(const Failure& failure, Harness& harness, CompileRequest source,
                    const std::function<Verdict(const BuildMode&)>& verdict_in, Builds builds = Builds::kAll);

}  // namespace warpdiff
