#pragma once

#include "corpus/triage/backend.h"
#include "runner/compile/compile_job.h"

namespace warpdiff {

// The result must hold its PTX.
CompiledCode compiled_code_of(const CompileResult& compiled);

}  // namespace warpdiff
