#include "runner/process/run_program.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <sstream>

#include "corpus/words.h"
#include "runner/process/child.h"

namespace warpdiff {

ProgramResult run_program(const std::vector<std::string>& argv, const std::filesystem::path& folder,
                          std::chrono::milliseconds timeout, Streams streams) {
  const Descriptor output = memory_file();
  const Descriptor errors = memory_file();
  const Descriptor& stderr_file = streams == Streams::kApart ? errors : output;
  Child child(argv, {.folder = folder, .descriptors = {output.get(), stderr_file.get()}});
  ProgramResult result = child.finish(timeout);
  result.output = contents_of(output);
  result.errors = contents_of(errors);
  return result;
}

std::vector<std::string> with_memory_limit(std::vector<std::string> argv) {
  argv.insert(argv.begin(), {"prlimit", "--data=4000000000"});
  return argv;
}

std::string how_it_ended(const ProgramResult& result) {
  if (result.timed_out) return "timeout";
  if (result.signal == 0) return fmt::format("exit status {}", result.exit_status);
  // sigabbrev_np needs glibc 2.32.
  static const std::vector<std::string> names = split_words(
      "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU URG "
      "XCPU XFSZ VTALRM PROF WINCH POLL PWR SYS");
  return result.signal <= std::ssize(names) ? "SIG" + names[result.signal - 1]
                                            : fmt::format("signal {}", result.signal);
}

std::optional<std::filesystem::path> find_on_path(std::string_view program) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::filesystem::path file = std::filesystem::path(folder) / program;
    if (access(file.c_str(), X_OK) == 0 && !is_directory(file)) return absolute(file);
  }
  return std::nullopt;
}

}  // namespace warpdiff
