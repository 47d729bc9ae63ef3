#include "runner/bench/footprint.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <future>
#include <map>
#include <vector>

#include "corpus/words.h"
#include "runner/process/worker.h"

namespace warpdiff {
namespace {

// Counted from the field after the name, in /proc/PID/stat.
constexpr size_t kParentField = 1;
constexpr size_t kUserTicksField = 11;
constexpr size_t kSystemTicksField = 12;

// Empty if the process has gone.
std::string first_line_of(const std::filesystem::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

std::vector<std::string> status_fields(const std::filesystem::path& process) {
  const std::string line = first_line_of(process / "stat");
  return split_words(line.substr(line.rfind(')') + 1));
}

uint64_t proportional_bytes(const std::filesystem::path& process) {
  uint64_t kibibytes = 0;
  std::ifstream maps(process / "smaps");
  for (std::string line; std::getline(maps, line);) {
    if (line.starts_with("Pss:")) kibibytes += std::stoull(line.substr(4));
  }
  return kibibytes << 10;
}

// Returns the memory in use.
uint64_t sample(std::map<std::filesystem::path, uint64_t>& executor_ticks) {
  uint64_t bytes = proportional_bytes("/proc/self");
  const std::string self = std::to_string(getpid());
  for (const auto& process : std::filesystem::directory_iterator("/proc")) {
    const std::vector<std::string> fields = status_fields(process);
    if (fields.size() <= kSystemTicksField || fields[kParentField] != self) continue;
    bytes += proportional_bytes(process);
    if (first_line_of(process.path() / "cmdline").find('\0' + std::string(kExecuteRole)) != std::string::npos) {
      executor_ticks[process] = std::stoull(fields[kUserTicksField]) + std::stoull(fields[kSystemTicksField]);
    }
  }
  return bytes;
}

}  // namespace

Footprint footprint_of(const std::function<void()>& work) {
  Footprint footprint;
  std::map<std::filesystem::path, uint64_t> executor_ticks;
  std::future<void> done = std::async(std::launch::async, work);
  // A sample walks every worker's page tables, which slows the work that is being measured.
  constexpr std::chrono::milliseconds kLongestPause(3000);
  for (std::chrono::milliseconds pause(250); done.wait_for(pause) != std::future_status::ready;) {
    footprint.peak_memory_bytes = std::max(footprint.peak_memory_bytes, sample(executor_ticks));
    pause = std::min(2 * pause, kLongestPause);
  }
  done.get();
  for (const auto& [process, ticks] : executor_ticks) {
    footprint.executor_cpu_seconds += static_cast<double>(ticks) / static_cast<double>(sysconf(_SC_CLK_TCK));
  }
  return footprint;
}

}  // namespace warpdiff
