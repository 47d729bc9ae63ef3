#include "runner/replay/whole_program.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <fstream>

#include "corpus/store/files.h"
#include "generator/input_error.h"
#include "runner/device/device_worker.h"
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
Outcome outcome_of_state(const std::string& last, const std::string& context, const Build& build) {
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

// Nothing if it ended by itself.
std::optional<Outcome> forced_ending(const ConfinedResult& ending) {
  if (ending.flooded) return Outcome{Verdict::kHang, fmt::format("more than {} MiB of output", kMostOutputBytes >> 20)};
  if (ending.timed_out) return Outcome{Verdict::kHang, std::string(kHangError)};
  if (ending.signal == SIGKILL) throw MachineError("the program was killed from outside, perhaps for lack of memory");
  if (ending.signal != 0) return Outcome{Verdict::kFault, how_it_ended(ending)};
  if (ending.exit_status == 127 && ending.errors.find("error while loading shared libraries") != std::string::npos) {
    throw MachineError("the program cannot start: " + ending.errors);
  }
  return std::nullopt;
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

WholeProgram::WholeProgram(const fs::path& file, const FileFlags& flags, Harness& harness)
    : FileSubject(flags.time_limit.value_or(kProgramTimeLimit)),
      flags_(flags),
      harness_(harness),
      testbed_(harness.testbed()),
      builds_(file, flags, testbed_, &Nvcc::build_program) {}

bool WholeProgram::answer_alike(std::span<const FileRun> runs) {
  bool differ = false;
  std::map<std::string, int64_t> seen;
  for (const FileRun& run : runs) {
    for (const auto& [key, value] : run.answers) {
      int64_t& cautious = seen.emplace(key, value).first->second;
      differ |= cautious != value;
      cautious = key.starts_with('<') ? std::min(cautious, value) : std::max(cautious, value);
    }
  }
  if (!differ) return false;
  seen.merge(answers_);
  answers_ = std::move(seen);
  return true;
}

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
  FileRun run = run_of(build, code(build));
  if (run.verdict() != Verdict::kCompiled || !testbed_.gpu) return run;
  // Every run has the same name, which a program may print, and sees nothing that an earlier one wrote.
  const TemporaryFolder folder;
  const fs::path state = fs::absolute(folder.path() / ".cuda-state");
  Command command = command_for(build);
  fs::create_symlink(std::exchange(command.argv.front(), "./program"), folder.path() / "program");
  command.environment.push_back(fmt::format("{}={}", kCudaStateVariable, state.string()));
  std::string answers;
  for (const auto& [key, value] : answers_) answers += fmt::format("{} {}\n", key, value);
  write_file(folder.path() / ".answers", answers);
  command.environment.push_back(
      fmt::format("{}={}", kAnswersVariable, fs::absolute(folder.path() / ".answers").string()));
  const std::shared_ptr<void> way = Executor::make_way(*testbed_.gpu);
  const auto start = std::chrono::steady_clock::now();
  const ConfinedResult ending = run_confined(command, folder.path(), time_limit, Streams::kApart);
  run.duration = std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);

  std::ifstream noted(state);
  std::string last;
  std::string context;
  noted >> last >> context;
  for (std::string key; noted >> key;) noted >> run.answers[key];
  const std::optional<Outcome> forced = forced_ending(ending);
  run.outcome = forced ? *forced : outcome_of_state(last, context, build);
  run.lines = printed_lines(ending, flags_.ignored_lines);
  run.log = last_lines(ending);
  run.exit_status = std::max(ending.exit_status, 0);
  return run;
}

std::optional<Difference> WholeProgram::difference(const FileRun& first, std::string_view first_name,
                                                   const FileRun& second, std::string_view second_name) const {
  std::optional<Difference> difference = difference_in_lines(unsteady_.steady_part(first.lines), first_name,
                                                             unsteady_.steady_part(second.lines), second_name);
  if (first.exit_status == second.exit_status) return difference;
  return Difference{fmt::format("exit status: {} {}, {} {}\n{}", first_name, first.exit_status, second_name,
                                second.exit_status, difference ? difference->text : "")};
}

}  // namespace warpdiff
