#pragma once

#include "runner/compile/compile_job.h"
#include "runner/process/run_program.h"

// What it means when a compiler that is a program of its own does not succeed. MachineError if the machine is to blame.
namespace warpdiff {

// Of `nvcc -v`, which names each step as it starts it.
CompileResult failure_of_nvcc(const ProgramResult& ending);
CompileResult failure_of_ptxas(const ProgramResult& ending);

}  // namespace warpdiff
