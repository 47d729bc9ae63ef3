#pragma once

#include <functional>

#include "runner/process/run_program.h"

namespace warpdiff {

struct Command {
  std::vector<std::string> argv;
  std::vector<std::string> environment = {};  // NAME=VALUE, over this process's own.
};

inline constexpr size_t kMostOutputBytes = size_t{32} << 20;

struct ConfinedResult : ProgramResult {
  bool flooded = false;  // It was killed for printing more than kMostOutputBytes. `timed_out` is set too.
};

// As run_program, for a program that may never stop printing. It is also killed once `must_stop` holds.
ConfinedResult run_confined(const Command& command, const std::filesystem::path& folder,
                            std::chrono::milliseconds timeout, Streams streams,
                            const std::function<bool()>& must_stop = {});

}  // namespace warpdiff
