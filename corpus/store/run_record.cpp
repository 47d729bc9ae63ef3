#include "corpus/store/run_record.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ctime>
#include <random>

namespace warpdiff {
namespace {

// Far more than the time between saves, because clocks differ and NFS caches for up to a minute.
constexpr int64_t kLongestSilenceSeconds = 180;

std::string this_host() {
  utsname system = {};
  uname(&system);
  return system.nodename;
}

}  // namespace

RunRecord new_run(Setting setting, int jobs) {
  RunRecord run = {
      .host = this_host(), .pid = getpid(), .setting = std::move(setting), .jobs = jobs, .started = std::time(nullptr)};
  run.name = fmt::format("{}-{}-{:08x}", run.host, run.pid, std::random_device()());
  std::ranges::replace_if(
      run.name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  note_sign_of_life(run);
  return run;
}

void note_sign_of_life(RunRecord& run) {
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  run.peak_memory = static_cast<uint64_t>(usage.ru_maxrss) << 10;
  run.last_heard = std::time(nullptr);
}

bool is_running(const RunRecord& run) {
  if (run.has_ended || std::abs(std::time(nullptr) - run.last_heard) > kLongestSilenceSeconds) return false;
  return run.host != this_host() || kill(run.pid, 0) == 0 || errno != ESRCH;
}

}  // namespace warpdiff
