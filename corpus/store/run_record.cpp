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

Sighting& sighting_in(const Setting& setting, std::vector<Sighting>& sightings) {
  const auto found = std::ranges::find_if(sightings, [&](const Sighting& one) {
    return one.setting.toolkit == setting.toolkit && one.setting.arch == setting.arch && one.setting.gpu == setting.gpu;
  });
  return found != sightings.end() ? *found : sightings.emplace_back(Sighting{setting});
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
  if (run.has_ended || run.last_heard < std::time(nullptr) - kLongestSilenceSeconds) return false;
  return run.host != this_host() || kill(run.pid, 0) == 0 || errno != ESRCH;
}

Sightings sightings_of(std::span<const FindingRecord> findings, std::span<const RunRecord> runs) {
  Sightings sightings;
  for (const FindingRecord& finding : findings) sightings[finding.id] = {{finding.setting, true}};
  for (const RunRecord& run : runs) {
    for (const auto& [id, is_present] : run.presence) {
      const auto bug = sightings.find(id);
      if (bug == sightings.end()) continue;
      Sighting& sighting = sighting_in(run.setting, bug->second);
      sighting.is_present = is_present;
      sighting.hits += count_of(run.tally.hits_by_bug, id);
    }
  }
  return sightings;
}

std::string describe(const Setting& setting) {
  return fmt::format("NVRTC {} for sm_{} on {}", setting.toolkit, setting.arch,
                     setting.gpu.empty() ? "no GPU" : setting.gpu);
}

}  // namespace warpdiff
