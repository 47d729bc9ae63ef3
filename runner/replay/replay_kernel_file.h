#pragma once

#include <filesystem>

#include "runner/replay/replay.h"

namespace warpdiff {

// A .cu file has no interpreter to say what is right, so the first build stands in for one. Throws InputError.
Replay replay_kernel_file(const std::filesystem::path& file, const LaunchFlags& flags, Lab& lab);

}  // namespace warpdiff
