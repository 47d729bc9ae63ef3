#include "runner/replay/sanitizer.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <future>
#include <sstream>

#include "runner/ptx/listing.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kSanitizer = "compute-sanitizer";
constexpr int kSanitizerSlowdown = 10;
constexpr size_t kMostClaimLines = 8;

bool holds_any(std::string_view line, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](auto phrase) { return line.find(phrase) != std::string_view::npos; });
}

// The tool also complains of itself, of the machine and of API errors that the program expects.
bool starts_finding(std::string_view line, bool is_strict) {
  if (line.starts_with(' ')) return false;
  return holds_any(line,
                   {"Invalid __", "Invalid atomic", "Race reported", "hazard detected", "Barrier error",
                    "Uninitialized __", "Host API memory access error", "Malloc/Free", "Stack overflow", "Misaligned",
                    "Out-of-range", "Illegal instruction", "Deadlock detected", "Use-after-free", "Use-before-alloc",
                    "hit cudaErrorLaunchOutOfResources", "hit cudaErrorInvalidConfiguration"}) ||
         (line.starts_with("Program hit") && holds_any(line, {"call to cudaLaunchKernel"})) ||
         (is_strict && line.starts_with("Host API uninitialized"));
}

// Without the prefix and the banner.
std::vector<std::string> read_log(const fs::path& file) {
  std::vector<std::string> lines;
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    line.erase(0, line.find_first_not_of('='));
    if (line.starts_with(' ')) line.erase(0, 1);
    if (!line.empty() && line != "COMPUTE-SANITIZER") lines.push_back(line);
  }
  return lines;
}

std::string first_finding(const std::vector<std::string>& log, bool is_strict) {
  auto line = std::ranges::find_if(log, [&](const std::string& one) { return starts_finding(one, is_strict); });
  if (line == log.end()) return "";
  std::string text = *line + "\n";
  for (size_t quoted = 1; ++line != log.end() && line->starts_with(' ') && quoted < kMostClaimLines; ++quoted) {
    text += *line + "\n";
  }
  return text;
}

// Empty if the tool watched the whole run.
std::string why_unchecked(const ConfinedResult& ending, const std::vector<std::string>& log) {
  if (ending.timed_out) return "it did not finish in time";
  const auto complaint = std::ranges::find_if(log, [](const std::string& line) {
    return line.starts_with("Error") || line.starts_with("Fatal") || line.starts_with("Internal Sanitizer");
  });
  if (complaint != log.end()) return *complaint;
  if (std::ranges::any_of(log, [](const std::string& line) { return holds_any(line, {"SUMMARY: "}); })) return "";
  return log.empty() ? "it ended with " + how_it_ended(ending) : log.front();
}

// The first thing that it reported which is no finding, such as a failed API call.
std::string remark_in(const std::vector<std::string>& log) {
  return log.empty() || holds_any(log.front(), {"SUMMARY: "}) ? "" : log.front();
}

struct Watched {
  ConfinedResult ending;
  std::vector<std::string> log;
};

Watched watch(const fs::path& sanitizer, const std::string& tool, const Command& watched,
              std::chrono::milliseconds limit) {
  const TemporaryFolder folder;
  Command command = {{sanitizer, "--tool=" + tool, "--log-file=sanitizer.log", "--check-exit-code=no",
                      "--report-api-errors=explicit", "--show-backtrace=no"},
                     watched.environment};
  command.argv.insert(command.argv.end(), watched.argv.begin(), watched.argv.end());
  ConfinedResult ending = run_confined(command, folder.path(), limit, Streams::kTogether);
  return {std::move(ending), read_log(folder.path() / "sanitizer.log")};
}

}  // namespace

std::vector<std::string> sanitizer_tools_for(std::string_view ptx, FileKind kind) {
  bool shares = ptx.empty();
  bool synchronises = ptx.empty();
  for (const PtxStatement& statement : parse_ptx(ptx)) {
    shares |= statement.text.find(".shared") != std::string::npos;
    synchronises |= statement.is_instruction() &&
                    (statement.has("sync") || statement.operation().find("bar") != std::string_view::npos);
  }
  std::vector<std::string> tools = {"memcheck"};
  if (shares) tools.emplace_back("racecheck");
  if (synchronises) tools.emplace_back("synccheck");
  // A kernel's buffers are always filled.
  if (kind == FileKind::kProgram) tools.emplace_back("initcheck");
  return tools;
}

SanitizerReport sanitize(FileSubject& subject, const SanitizerRequest& request) {
  std::optional<fs::path> sanitizer = subject.testbed().toolkit.tool(kSanitizer);
  if (!sanitizer) sanitizer = find_on_path(kSanitizer);
  if (!sanitizer) {
    return {.summary =
                "compute-sanitizer is not in the toolkit or on PATH, so races and bad addresses are not ruled out.\n"};
  }
  const Command command = subject.command_for(request.build);
  const auto limit = std::chrono::minutes(1) + kSanitizerSlowdown * subject.time_limit;
  const std::shared_ptr<void> way = Executor::make_way(subject.testbed().gpu.value());
  // A context with one work queue starts sooner.
  Command hurried = command;
  hurried.environment.emplace_back("CUDA_DEVICE_MAX_CONNECTIONS=1");
  std::map<std::string, std::future<Watched>> at_once;
  for (const std::string& tool : request.usual_exit_status && !way ? request.tools : std::vector<std::string>())
    at_once[tool] = std::async(std::launch::async, watch, *sanitizer, tool, hurried, std::chrono::minutes(1));
  for (const auto& [tool, run] : at_once) run.wait();

  SanitizerReport report;
  for (const std::string& tool : request.tools) {
    Watched seen = at_once.contains(tool) ? at_once[tool].get() : Watched();
    // The others may have taken its memory.
    if (way || seen.ending.exit_status != request.usual_exit_status) seen = watch(*sanitizer, tool, command, limit);
    if (std::string claim = first_finding(seen.log, request.is_strict); !claim.empty()) return {tool, std::move(claim)};
    if (const std::string why = why_unchecked(seen.ending, seen.log); !why.empty()) {
      report.summary += fmt::format("compute-sanitizer's {} could not check it: {}\n", tool, why);
      continue;
    }
    report.silent.push_back(tool);
    if (const std::string remark = remark_in(seen.log); !remark.empty())
      report.summary += fmt::format("{} remarks: {}\n", tool, remark);
  }
  if (!report.silent.empty()) {
    report.summary.insert(0, fmt::format("compute-sanitizer ({}) finds no error in build {}.\n",
                                         fmt::join(report.silent, ", "), request.build.mode->name));
  }
  return report;
}

std::string only_gpu(const Gpu& gpu) {
  std::string device = std::to_string(gpu.index);
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
    std::istringstream devices(visible);
    for (int index = 0; index <= gpu.index; ++index) std::getline(devices, device, ',');
  }
  return "CUDA_VISIBLE_DEVICES=" + device;
}

}  // namespace warpdiff
