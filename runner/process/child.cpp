#include "runner/process/child.h"

#include <fcntl.h>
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

// All that a new process needs, made beforehand: between vfork and exec it may not allocate.
// posix_spawn can change the folder and close the other descriptors only from glibc 2.34 on.
class Spawn {
 public:
  Spawn(std::vector<std::string> argv, const ChildOptions& options, const std::vector<int>& descriptors)
      : argv_(std::move(argv)),
        variables_(environment_with(options.environment)),
        program_(options.program.empty() ? argv_.front() : options.program.string()),
        folder_(options.folder) {
    // Through copies above the targets, so that placing one descriptor cannot overwrite the next.
    const int end = static_cast<int>(descriptors.size()) + 1;
    const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC), "/dev/null");
    inherited_.emplace_back(fcntl(nothing.get(), F_DUPFD_CLOEXEC, end), "fcntl");
    for (const int one : descriptors) inherited_.emplace_back(fcntl(one, F_DUPFD_CLOEXEC, end), "fcntl");
    for (const auto& open_now : std::filesystem::directory_iterator("/proc/self/fd")) {
      last_open_ = std::max(last_open_, std::stoi(open_now.path().filename()));
    }
    sigemptyset(&blocked_);
    for (const int signal : options.blocked_signals) sigaddset(&blocked_, signal);
  }

  pid_t start() {
    // A handler of ours must not run in the child, which shares our memory.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t pid = vfork();       // NOLINT(*.vfork, bugprone-unsafe-functions): fork would copy the page tables.
    if (pid == 0) become_program();  // NOLINT(*.Vfork): it makes only system calls.
    const int error = pid < 0 ? errno : error_;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (error == 0) return pid;
    if (pid > 0) TEMP_FAILURE_RETRY(waitpid(pid, nullptr, 0));
    errno = error;
    system_call_failed("cannot start " + argv_.front());
  }

 private:
  // Other threads may open files meanwhile, and get the lowest free numbers.
  static constexpr int kOpenedMeanwhile = 64;

  [[noreturn]] void become_program() {
    for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
    setpgid(0, 0);
    int next = 0;
    for (const Descriptor& one : inherited_) dup2(one.get(), next++);
    while (next <= last_open_ + kOpenedMeanwhile) close(next++);
    sigprocmask(SIG_SETMASK, &blocked_, nullptr);
    if (folder_.empty() || chdir(folder_.c_str()) == 0) {
      execvpe(program_.c_str(), argv_pointers_.data(), variable_pointers_.data());
    }
    error_ = errno;
    _exit(EXIT_FAILURE);
  }

  std::vector<std::string> argv_;
  std::vector<std::string> variables_;
  std::vector<char*> argv_pointers_ = pointers_to(argv_);
  std::vector<char*> variable_pointers_ = pointers_to(variables_);
  std::string program_;
  std::filesystem::path folder_;
  std::vector<Descriptor> inherited_;  // From standard input on.
  int last_open_ = 0;
  sigset_t blocked_{};
  volatile int error_ = 0;  // Set by the child.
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
  pid_ = Spawn(argv, options, descriptors).start();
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
