#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace warpdiff {

// Of the whole campaign, but for the time and the rate, which are this run's.
struct Progress {
  double seconds = 0;
  std::optional<double> seconds_left = {};
  uint64_t programs = 0;
  double programs_a_second = 0;
  uint64_t hits = 0;
  size_t unexamined_hits = 0;
  size_t bugs = 0;
  double share_of_sweep = 0;
  std::string split = {};
};

// What matters least is left out until it fits.
std::string progress_line(const Progress& progress, size_t width);

}  // namespace warpdiff
