#pragma once

#include <filesystem>

#include "runner/replay/replay.h"

namespace warpdiff {

// If the file shows a bug, has C-Vise shrink a copy until it is done, out of time or interrupted, and writes
// original.cu, reduced.cu and test.sh to `output`. MachineError, saying how to install it, if there is no C-Vise.
Replay reduce_cuda_file(const std::filesystem::path& file, const LaunchFlags& launch, const FileFlags& flags,
                        Harness& harness, const std::filesystem::path& output, std::optional<double> seconds);

}  // namespace warpdiff
