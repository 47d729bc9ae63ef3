#include "runner/compile/tool_failure.h"

#include <fmt/format.h>

#include <csignal>
#include <sstream>

#include "runner/compile/diagnosis.h"
#include "runner/machine_error.h"
#include "runner/process/worker.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kHostStage = "host compiler";

// What `nvcc -v` printed.
struct Transcript {
  std::string last_tool = "nvcc";
  std::string messages;
};

Transcript read_transcript(const std::string& output) {
  Transcript transcript;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("#$ ")) {
      std::string program = line.substr(3, line.find(' ', 3) - 3);
      std::erase(program, '"');
      transcript.last_tool = fs::path(program).filename();
    } else if (!line.starts_with("# --error")) {
      transcript.messages += line + "\n";
    }
  }
  return transcript;
}

std::string stage_of_tool(std::string_view tool) {
  if (tool == "cudafe++") return "front end";
  if (tool == "cicc") return "optimiser";
  if (tool == "nvlink" || tool == "fatbinary") return "linker";
  return std::string(tool == "ptxas" ? tool : kHostStage);
}

// Which of these tells of a step's death depends on the shell that ran it.
int signal_of_step(const ProgramResult& ending, const std::string& messages) {
  constexpr std::string_view kDied = "' died due to signal ";
  if (const size_t found = messages.find(kDied); found != std::string::npos) {
    return std::atoi(messages.c_str() + found + kDied.size());
  }
  const int from_status = ending.exit_status - 128;
  return from_status > 0 && from_status < SIGSYS ? from_status : ending.signal;
}

void check_machine(const std::string& messages) {
  for (const char* trouble : {"Failed to preprocess host compiler", "unsupported GNU version", "Host compiler targets",
                              "unsupported clang version", "No space left on device", ": not found\n"}) {
    if (messages.find(trouble) != std::string::npos) throw MachineError("nvcc cannot work here:\n" + messages);
  }
  if (messages.find("linker library load error") != std::string::npos)
    throw MachineError("this toolkit cannot do -dlto, as its nvlink finds no libnvvm:\n" + messages);
}

CompileResult failure_of_step(const ProgramResult& ending, const std::string& tool, const std::string& messages) {
  const std::string stage = stage_of_tool(tool);
  if (ending.timed_out) return {.status = CompileResult::kTimedOut, .signature = "timeout", .stage = stage};
  check_machine(messages);
  const Diagnosis diagnosis = diagnose(messages);
  const ProgramResult step = {.signal = signal_of_step(ending, messages)};
  if (diagnosis.cause == Diagnosis::Cause::kMemory || (step.signal != 0 && !crashed(step))) {
    throw OutOfMemory(fmt::format("{} was killed or ran out of memory", tool));
  }
  if (step.signal != 0) {
    return {.status = CompileResult::kCrashed,
            .log = messages,
            .signature = fmt::format("{} in {}", how_it_ended(step), tool),
            .stage = stage};
  }
  const bool confesses =
      diagnosis.cause == Diagnosis::Cause::kCompiler && !diagnosis.signature.empty() && stage != kHostStage;
  return {.status = confesses ? CompileResult::kInternalError : CompileResult::kRejected,
          .log = messages.empty() ? fmt::format("{} ended with {}", tool, how_it_ended(ending)) : messages,
          .signature = diagnosis.signature,
          .stage = stage};
}

}  // namespace

CompileResult failure_of_nvcc(const ProgramResult& ending) {
  const auto [tool, messages] = read_transcript(ending.output);
  return failure_of_step(ending, tool, messages);
}

CompileResult failure_of_ptxas(const ProgramResult& ending) { return failure_of_step(ending, "ptxas", ending.output); }

}  // namespace warpdiff
