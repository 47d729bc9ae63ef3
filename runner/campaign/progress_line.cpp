#include "runner/campaign/progress_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "corpus/words.h"

namespace warpdiff {
namespace {

std::string span_of_time(double seconds) {
  const auto whole = static_cast<uint64_t>(std::ceil(std::max(seconds, 0.0)));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

}  // namespace

std::string progress_line(const Progress& progress, size_t width) {
  std::string line =
      progress.seconds_left ? span_of_time(*progress.seconds_left) + " left" : span_of_time(progress.seconds);
  line += ": " + so_many(progress.bugs, "bug");
  std::vector<std::string> parts = {", " + so_many(progress.programs, "program"),
                                    fmt::format(" ({:.0f}/s)", progress.programs_a_second),
                                    fmt::format(", {} failed", progress.hits)};
  if (progress.unexamined_hits > 0) parts.push_back(fmt::format(", {} to examine", progress.unexamined_hits));
  if (progress.share_of_sweep > 0) parts.push_back(fmt::format("; sweep {:.0f}% done", 100 * progress.share_of_sweep));
  if (!progress.split.empty()) parts.push_back("; cores: " + progress.split);
  for (const std::string& part : parts) {
    if (line.size() + part.size() > width) break;
    line += part;
  }
  return line.substr(0, width);
}

}  // namespace warpdiff
