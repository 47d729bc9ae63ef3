#pragma once

#include "corpus/triage/backend.h"
#include "runner/compile/compile_job.h"

namespace warpdiff {

// As in CompiledCode::ptx.
Instructions computing_instructions(std::string_view ptx);

// The result must hold its PTX.
CompiledCode compiled_code_of(const CompileResult& compiled);

}  // namespace warpdiff
