#pragma once

#include <filesystem>

#include "runner/compile/compile_worker.h"

namespace warpdiff {

// Replaces a relocatable cubin with one that loads; on failure, empties it and adds to the log. For workers only.
void link(const std::filesystem::path& library, int toolkit_version, int arch, NvrtcOutput& output);

}  // namespace warpdiff
