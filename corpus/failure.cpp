#include "corpus/failure.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpdiff {

int tries_for(const Rate& rate, const Failure& failure) {
  // All of them miss it less than once in a hundred, unless they are capped.
  constexpr int kFailuresExpected = 5;
  constexpr int kMostLaunches = 256;
  constexpr int kMostProcesses = 16;
  if (rate.failures >= rate.tries) return 1;
  return std::min(kFailuresExpected * rate.tries / std::max(rate.failures, 1),
                  failure.needs_running() ? kMostLaunches : kMostProcesses);
}

std::string describe(const Rate& rate, const Failure& failure) {
  if (rate.is_steady()) return "";
  return fmt::format("{}in {} of {} {}", rate.site_varies ? "at varying sites, " : "", rate.failures, rate.tries,
                     failure.needs_running() ? "launches" : "fresh processes");
}

}  // namespace warpdiff
