#pragma once

#include <functional>

#include "corpus/triage/backend.h"
#include "runner/compile/compiler.h"

namespace warpdiff {

// The modes that tell most about a failure. One that stalls is tried in few.
std::vector<const BuildMode*> modes_to_try(const Failure& failure, const Toolkit& toolkit,
                                           Builds builds = Builds::kAll);

// Judges those modes. Names the stage only for a failure of code that compiles.
Explanation try_other_modes(const Failure& failure, const Toolkit& toolkit,
                            const std::function<Verdict(const BuildMode&)>& verdict_in, Builds builds = Builds::kAll);

// Tries the source in other build modes, and names the stage at fault from which of them fail.
Explanation explain(const Failure& failure, Compiler& compiler, CompileRequest source,
                    const std::function<Verdict(const BuildMode&)>& verdict_in, Builds builds = Builds::kAll);

}  // namespace warpdiff
