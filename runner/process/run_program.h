#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpdiff {

struct ProgramResult {
  int exit_status = -1;  // -1 if a signal ended it.
  int signal = 0;
  bool timed_out = false;
  std::string output;  // stdout and stderr, interleaved.
  std::string errors;  // stderr instead, with Streams::kApart.

  [[nodiscard]] bool succeeded() const { return exit_status == 0; }
};

enum class Streams : uint8_t { kTogether, kApart };

// Runs argv[0], looked up on PATH if it has no slash, in `folder`, with no shell and no input. At the timeout it is
// killed with all its children. MachineError if it cannot be started.
ProgramResult run_program(const std::vector<std::string>& argv, const std::filesystem::path& folder,
                          std::chrono::milliseconds timeout, Streams streams = Streams::kTogether);

// The command with its allocations limited to 4 GB, for a compiler that might otherwise take all that the machine has.
std::vector<std::string> with_memory_limit(std::vector<std::string> argv);

// "exit status 1", "SIGSEGV" or "timeout".
std::string how_it_ended(const ProgramResult& result);

std::optional<std::filesystem::path> find_on_path(std::string_view program);

}  // namespace warpdiff
