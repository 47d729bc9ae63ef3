#include "runner/process/child.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

#include "runner/process/abandon.h"

namespace warpdiff {
namespace {

using namespace std::chrono_literals;

void check_spawn(int error, std::string_view what = "posix_spawn") {
  if (error == 0) return;
  errno = error;
  system_call_failed(what);
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

std::vector<std::string> environment_with(const std::vector<std::string>& settings) {
  std::vector<std::string> variables = settings;
  for (char** own = environ; *own != nullptr; ++own) {
    const std::string_view variable = *own;
    const auto replaces = [&](const std::string& setting) {
      return setting.starts_with(variable.substr(0, variable.find('=') + 1));
    };
    if (std::ranges::none_of(settings, replaces)) variables.emplace_back(variable);
  }
  return variables;
}

class SpawnSettings {
 public:
  SpawnSettings() {
    posix_spawn_file_actions_init(&actions_);
    posix_spawnattr_init(&attributes_);
  }
  SpawnSettings(const SpawnSettings&) = delete;
  SpawnSettings& operator=(const SpawnSettings&) = delete;
  ~SpawnSettings() {
    posix_spawn_file_actions_destroy(&actions_);
    posix_spawnattr_destroy(&attributes_);
  }

  // Goes through copies above the targets, so that placing one descriptor cannot overwrite the next.
  void inherit_only(const std::vector<int>& descriptors) {
    const int end = static_cast<int>(descriptors.size()) + 1;
    for (int target = 1; target < end; ++target) {
      copies_.emplace_back(fcntl(descriptors[target - 1], F_DUPFD_CLOEXEC, end), "fcntl");
      check_spawn(posix_spawn_file_actions_adddup2(&actions_, copies_.back().get(), target));
    }
    check_spawn(posix_spawn_file_actions_addopen(&actions_, STDIN_FILENO, "/dev/null", O_RDONLY, 0));
    check_spawn(posix_spawn_file_actions_addclosefrom_np(&actions_, end));
  }

  void start_in(const std::filesystem::path& folder) {
    check_spawn(posix_spawn_file_actions_addchdir_np(&actions_, folder.c_str()));
  }

  void isolate_signals(const std::vector<int>& blocked) {
    sigset_t signals;
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes_, &signals);
    sigemptyset(&signals);
    for (const int signal : blocked) sigaddset(&signals, signal);
    posix_spawnattr_setsigmask(&attributes_, &signals);
    posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  }

  pid_t spawn(const std::string& program, std::vector<std::string> argv, std::vector<std::string> variables) {
    pid_t pid = -1;
    check_spawn(posix_spawnp(&pid, program.c_str(), &actions_, &attributes_, pointers_to(argv).data(),
                             pointers_to(variables).data()),
                "cannot start " + argv.front());
    return pid;
  }

 private:
  posix_spawn_file_actions_t actions_{};
  posix_spawnattr_t attributes_{};
  std::vector<Descriptor> copies_;
};

// The kernel signals a pipe's owner when the last writer goes, and lets us choose the signal. PR_SET_PDEATHSIG would
// fire when the spawning thread ends, and a watching thread would put the compiler's malloc on its slower, locked path.
void kill_group_on_hangup(const Descriptor& read_end, pid_t group) {
  fcntl(read_end.get(), F_SETOWN, -group);
  fcntl(read_end.get(), F_SETSIG, SIGKILL);
  fcntl(read_end.get(), F_SETFL, O_ASYNC);
}

// One byte, since a limit of zero is ignored when cores are piped to a crash reporter.
void forbid_core_dumps(pid_t pid) {
  const rlimit limit = {.rlim_cur = 1, .rlim_max = 1};
  prlimit(pid, RLIMIT_CORE, &limit, nullptr);
}

}  // namespace

Child::Child(const std::vector<std::string>& argv, const ChildOptions& options) {
  std::array<int, 2> ends = {-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) system_call_failed("pipe2");
  const Descriptor read_end(ends[0], "pipe2");
  lifeline_ = Descriptor(ends[1], "pipe2");

  std::vector<int> descriptors = options.descriptors;
  descriptors.push_back(read_end.get());
  SpawnSettings settings;
  settings.inherit_only(descriptors);
  if (!options.folder.empty()) settings.start_in(options.folder);
  settings.isolate_signals(options.blocked_signals);
  pid_ = settings.spawn(options.program.empty() ? argv.front() : options.program.string(), argv,
                        environment_with(options.environment));
  kill_group_on_hangup(read_end, pid_);
  forbid_core_dumps(pid_);
}

Child::~Child() {
  if (pid_ > 0) kill_and_reap();
}

ProgramResult Child::finish(std::chrono::milliseconds timeout, const std::function<bool()>& must_stop) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  ProgramResult result;
  for (auto pause = 100us; !has_ended(); pause = std::min(2 * pause, 10'000us)) {
    throw_if_abandoned();
    result.timed_out = std::chrono::steady_clock::now() >= deadline || (must_stop && must_stop());
    if (result.timed_out) break;
    std::this_thread::sleep_for(pause);
  }
  const int status = kill_and_reap();
  if (WIFEXITED(status)) result.exit_status = WEXITSTATUS(status);
  if (WIFSIGNALED(status)) result.signal = WTERMSIG(status);
  return result;
}

// Leaves it unreaped, so that no other process can have its id when the group is killed.
bool Child::has_ended() const {
  siginfo_t info = {};
  if (TEMP_FAILURE_RETRY(waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT)) != 0) system_call_failed("waitid");
  return info.si_pid != 0;
}

int Child::kill_and_reap() {
  kill(-pid_, SIGKILL);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0));
  pid_ = -1;
  return status;
}

}  // namespace warpdiff
