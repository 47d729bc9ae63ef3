#include "runner/replay/whole_program.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <fstream>

#include "generator/input_error.h"
#include "runner/machine_error.h"
#include "runner/replay/printed_output.h"
#include "runner/replay/sanitizer.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

constexpr std::chrono::seconds kProgramTimeLimit(30);

// The CUDA runtime's errors, without their "cudaError".
bool is_among(std::string_view error, std::initializer_list<std::string_view> names) {
  constexpr std::string_view kPrefix = "cudaError";
  return error.starts_with(kPrefix) && std::ranges::count(names, error.substr(kPrefix.size())) > 0;
}

// What the runtime said as the program ended.
Outcome outcome_of_state(const fs::path& file, const Build& build) {
  std::string last;
  std::string context;
  std::ifstream(file) >> last >> context;
  for (const std::string& error : {context, last}) {
    if (is_among(error, {"IllegalAddress", "Assert", "HardwareStackError", "IllegalInstruction", "MisalignedAddress",
                         "InvalidAddressSpace", "InvalidPc", "LaunchFailure", "TensorMemoryLeak"})) {
      return {Verdict::kFault, error};
    }
    if (is_among(error, {"LaunchTimeout"})) return {Verdict::kHang, error};
    if (is_among(error, {"InvalidKernelImage", "InvalidPtx", "InvalidSource"})) return {Verdict::kLoadFailure, error};
  }
  const bool has_no_context = !context.empty() && context != "cudaSuccess";
  if (has_no_context || is_among(last, {"NoKernelImageForDevice", "UnsupportedPtxVersion", "MemoryAllocation"})) {
    throw MachineError("the program cannot use the GPU: " + (has_no_context ? context : last));
  }
  if (is_among(last, {"InvalidConfiguration", "LaunchOutOfResources", "InvalidValue"})) {
    throw InputError(fmt::format("a launch or another call fails in build {} with {}, and the program does not check",
                                 build.mode->name, last));
  }
  return {Verdict::kAgree};
}

Outcome outcome_of(const ConfinedResult& ending, const fs::path& state, const Build& build) {
  if (ending.flooded) return {Verdict::kHang, fmt::format("more than {} MiB of output", kMostOutputBytes >> 20)};
  if (ending.timed_out) return {Verdict::kHang, "timeout"};
  if (ending.signal == SIGKILL) throw MachineError("the program was killed from outside, perhaps for lack of memory");
  if (ending.signal != 0) return {Verdict::kFault, how_it_ended(ending)};
  if (ending.exit_status == 127 && ending.errors.find("error while loading shared libraries") != std::string::npos) {
    throw MachineError("the program cannot start: " + ending.errors);
  }
  return outcome_of_state(state, build);
}

std::string library_path(const FileFlags& flags, const Toolkit& toolkit) {
  std::vector<std::string> folders;
  if (const char* given = std::getenv("LD_LIBRARY_PATH"); given != nullptr && *given != '\0') folders.push_back(given);
  for (const UserFlag& flag : parse_user_flags(flags.compiler_flags)) {
    if (flag.name == "-L" && !fs::path(flag.value).string().ends_with("stubs")) folders.push_back(flag.value);
  }
  folders.push_back(toolkit.nvrtc.parent_path());
  return fmt::format("LD_LIBRARY_PATH={}", fmt::join(folders, ":"));
}

}  // namespace

WholeProgram::WholeProgram(const fs::path& file, const FileFlags& flags, const Testbed& testbed)
    : flags_(flags), testbed_(testbed), builds_(file, flags, testbed, &Nvcc::build_program) {}

std::chrono::milliseconds WholeProgram::time_limit() const { return flags_.time_limit.value_or(kProgramTimeLimit); }

void WholeProgram::start_afresh() {
  testbed_ = testbed_.fresh();
  builds_.forget_failures();
}

Command WholeProgram::command_for(const Build& build) {
  Command command = {flags_.program_arguments, {only_gpu(*testbed_.gpu), library_path(flags_, testbed_.toolkit)}};
  command.argv.insert(command.argv.begin(), builds_.nvcc().program_of(build));
  return command;
}

FileRun WholeProgram::run(const Build& build) {
  FileRun run = run_of(build, builds_.result(build));
  if (run.verdict() != Verdict::kCompiled || !testbed_.gpu) return run;
  // Every run has the same name, which a program may print, and sees nothing that an earlier one wrote.
  const TemporaryFolder folder;
  const fs::path state = fs::absolute(folder.path() / ".cuda-state");
  Command command = command_for(build);
  fs::create_symlink(std::exchange(command.argv.front(), "./program"), folder.path() / "program");
  command.environment.push_back(fmt::format("{}={}", kCudaStateVariable, state.string()));
  const ConfinedResult ending = run_confined(command, folder.path(), time_limit(), Streams::kApart);
  run.outcome = outcome_of(ending, state, build);
  run.lines = printed_lines(ending, flags_.ignored_lines);
  run.log = last_lines(ending);
  run.exit_status = std::max(ending.exit_status, 0);
  return run;
}

std::optional<Difference> WholeProgram::difference(const FileRun& first, std::string_view first_name,
                                                   const FileRun& second, std::string_view second_name) const {
  std::optional<Difference> difference = difference_in_lines(first.lines, first_name, second.lines, second_name);
  if (first.exit_status == second.exit_status) return difference;
  return Difference{fmt::format("exit status: {} {}, {} {}\n{}", first_name, first.exit_status, second_name,
                                second.exit_status, difference ? difference->text : "")};
}

}  // namespace warpdiff
