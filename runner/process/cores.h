#pragma once

#include <filesystem>
#include <optional>

namespace warpdiff {

// The cores this process can keep busy: its affinity mask, capped by any cgroup quota. At least 1.
int usable_cores();

// The tightest CPU quota of this process's cgroup (v1 or v2) and its ancestors, rounded up to whole cores.
// `root` is the folder that holds proc/ and sys/.
std::optional<int> cgroup_cores(const std::filesystem::path& root);

}  // namespace warpdiff
