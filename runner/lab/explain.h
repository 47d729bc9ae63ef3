#pragma once

#include <functional>

#include "corpus/finding.h"
#include "runner/compile/compiler.h"

namespace warpdiff {

// Tries the source in other build modes, and names the stage at fault from which of them fail.
Explanation explain(const Failure& failure, Compiler& compiler, CompileRequest source,
                    const std::function<Verdict(const BuildMode&)>& verdict_in);

}  // namespace warpdiff
