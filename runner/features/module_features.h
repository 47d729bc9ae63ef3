#pragma once

#include <span>
#include <vector>

#include "corpus/compiler_feature.h"
#include "generator/ir/program.h"
#include "runner/compile/compile_job.h"

namespace warpdiff {

// For each program of a module that was compiled with its PTX: the features of its kernel and its device functions.
std::vector<CompilerFeatures> module_features(std::span<const Program* const> programs, const CompileResult& compiled,
                                              FeatureNames* names = nullptr);

}  // namespace warpdiff
