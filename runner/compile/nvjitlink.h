#pragma once

#include <filesystem>

#include "runner/compile/compile_worker.h"

namespace warpdiff {

// Goes to stderr first, so that the supervisor can tell whose failure it is even if the worker dies.
inline constexpr std::string_view kLinkingNote = "nvJitLink starts\n";

// Replaces a relocatable cubin with one that loads; on failure, empties it and adds to the log. For workers only.
void link(const std::filesystem::path& library, int toolkit_version, int arch, NvrtcOutput& output);

}  // namespace warpdiff
