#pragma once

#include <filesystem>

#include "runner/replay/judge_file.h"

namespace warpdiff {

// Has C-Vise shrink a copy of a file that shows a bug until it is done, out of time or interrupted, and writes
// original.cu, reduced.cu and test.sh to `output`. MachineError, saying how to install it, if there is no C-Vise.
Replay reduce_cuda_file(const JudgedFile& judged, const std::filesystem::path& output, std::optional<double> seconds);

}  // namespace warpdiff
