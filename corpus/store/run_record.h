#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "corpus/record/sighting.h"
#include "corpus/tally.h"

namespace warpdiff {

// Positions of one source. They wrap round at 2^64.
struct Range {
  uint64_t first = 0;
  uint64_t count = 0;
  bool operator==(const Range&) const = default;
};

// What one process has done to a campaign in one setting. Only that process writes it.
struct RunRecord {
  std::string name;  // Unique, and fit for a file's name.
  std::string host;
  int pid = 0;
  Setting setting;
  int jobs = 0;
  int64_t started = 0;  // Seconds since 1970, as is the next.
  int64_t last_heard = 0;
  bool has_ended = false;                            // In good order. One that was killed just falls silent.
  uint64_t peak_memory = 0;                          // Of the supervisor, in bytes.
  std::map<std::string, bool> presence;              // By id: whether the bug shows in this setting.
  std::map<std::string, std::vector<Range>> tested;  // The latest ranges, by unit: "seed".
  Tally tally;                   // Its own work and health. Its seconds are on the campaign's clock.
  bool is_first_format = false;  // Its presence is then all that was kept of its sightings.
};

// For this process, starting now.
RunRecord new_run(Setting setting, int jobs);

// Brings `last_heard` and `peak_memory` up to date.
void note_sign_of_life(RunRecord& run);

// A good guess, on which nothing but duplicated work may depend.
bool is_running(const RunRecord& run);

}  // namespace warpdiff
