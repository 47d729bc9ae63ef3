#include "runner/process/cores.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <string>

#include "runner/process/descriptor.h"

namespace warpdiff {
namespace {

namespace fs = std::filesystem;

// No quota reads as "max" in v2 and as -1 in v1.
std::optional<int> quota_in(const fs::path& group) {
  int64_t quota = 0;
  int64_t period = 0;
  if (std::ifstream limit(group / "cpu.max"); limit) {
    limit >> quota >> period;
  } else {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>((quota + period - 1) / period);
}

}  // namespace

std::optional<int> cgroup_cores(const fs::path& root) {
  std::optional<int> tightest;
  std::ifstream groups(root / "proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string group;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, group)) {
    const bool is_v2 = controllers.empty();
    if (!is_v2 && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    const fs::path mount = root / "sys/fs/cgroup" / (is_v2 ? "" : "cpu");
    // A container often has its own group mounted at the top, so the deeper folders need not exist.
    for (fs::path folder = fs::path(group).relative_path();; folder = folder.parent_path()) {
      if (const auto cores = quota_in(mount / folder)) tightest = std::min(*cores, tightest.value_or(*cores));
      if (folder.empty()) break;
    }
  }
  return tightest;
}

int usable_cores() {
  std::array<cpu_set_t, 8> mask = {};  // One set holds only 1,024 cores.
  if (sched_getaffinity(0, sizeof(mask), mask.data()) != 0) system_call_failed("sched_getaffinity");
  const int allowed = CPU_COUNT_S(sizeof(mask), mask.data());
  return std::min(allowed, cgroup_cores("/").value_or(allowed));
}

}  // namespace warpdiff
