#include "runner/process/worker.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>

#include "runner/process/crash_site.h"

namespace warpdiff {
namespace {

using namespace std::chrono_literals;

Child start(std::string_view role, const std::string& argument, std::vector<int> descriptors) {
  const Descriptor discard(open("/dev/null", O_WRONLY | O_CLOEXEC), "/dev/null");
  descriptors.insert(descriptors.begin(), discard.get());
  // A job scheduler signals every process of a job, and only the supervisor should react. Blocking, unlike ignoring,
  // also holds against the handlers that NVRTC installs.
  return {{"warpdiff", std::string(kWorkerFlag), std::string(role), argument},
          {.program = "/proc/self/exe",
           .descriptors = std::move(descriptors),
           .blocked_signals = {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGPIPE}}};
}

}  // namespace

struct Worker::SocketPair {
  SocketPair() {
    std::array<int, 2> ends = {-1, -1};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) system_call_failed("socketpair");
    ours = Descriptor(ends[0], "socketpair");
    theirs = Descriptor(ends[1], "socketpair");
  }

  Descriptor ours;
  Descriptor theirs;
};

Worker::Worker(std::string_view role, const std::string& argument, const Descriptor* shared_file)
    : Worker(role, argument, shared_file, SocketPair()) {}

Worker::Worker(std::string_view role, const std::string& argument, const Descriptor* shared_file, SocketPair sockets)
    : channel_(std::move(sockets.ours)),
      errors_(memory_file()),
      child_(start(role, argument,
                   shared_file != nullptr ? std::vector{errors_.get(), sockets.theirs.get(), shared_file->get()}
                                          : std::vector{errors_.get(), sockets.theirs.get()})) {}

uint64_t Worker::resident_bytes() const {
  uint64_t mapped_pages = 0;
  uint64_t resident_pages = 0;
  std::ifstream("/proc/" + std::to_string(child_.pid()) + "/statm") >> mapped_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

ProgramResult Worker::finish() {
  ProgramResult ending = child_.finish(channel_.closed() ? kWorkerStartLimit : 0s);
  ending.errors = contents_of(errors_);
  return ending;
}

bool crashed(const ProgramResult& ending) { return std::ranges::count(kCrashSignals, ending.signal) > 0; }

std::string why_it_stopped(const ProgramResult& ending) {
  if (ending.timed_out) return "its process did not answer";
  if (ending.signal == SIGKILL) return "its process was killed from outside, perhaps for lack of memory";
  std::string last_line = ending.errors.substr(0, ending.errors.find_last_not_of('\n') + 1);
  last_line.erase(0, last_line.rfind('\n') + 1);
  if (ending.exit_status == kWorkerGaveUp) return last_line;
  return "its process ended with " + how_it_ended(ending) + (last_line.empty() ? "" : ": " + last_line);
}

}  // namespace warpdiff
