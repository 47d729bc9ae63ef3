#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runner/cli/commands.h"

namespace warpdiff {

struct TargetResult {
  Replay replay;
  std::vector<std::string> folders = {};  // Of the findings that were written for it.
};

// With the jobs shared out among so many targets. InputError if the compiler flags are malformed.
FileFlags file_flags_from(const Flags& flags, size_t targets = 1);

// Works on several targets at once, and prints the results in order. Bad input makes that one target invalid.
ExitStatus for_each_target(const std::vector<std::string>& targets, const Flags& flags,
                           const std::vector<Testbed>& testbeds,
                           const std::function<TargetResult(const std::string& target, Harness&)>& work);

}  // namespace warpdiff
