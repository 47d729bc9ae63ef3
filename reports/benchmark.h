#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "corpus/record/announcement.h"

namespace warpdiff {

// What some jobs got done. Rates are per second of busy time, so the ragged end of a short run does not count.
struct Throughput {
  int jobs = 1;
  uint64_t programs = 0;
  uint64_t statements = 0;
  double busy_seconds = 0;       // Of all jobs together.
  double reduction_seconds = 0;  // Part of that.
  size_t bugs = 0;

  [[nodiscard]] double rate_of(uint64_t count, double seconds) const {
    return seconds > 0 ? static_cast<double>(count) * jobs / seconds : 0;
  }
  [[nodiscard]] double programs_a_second() const { return rate_of(programs, busy_seconds); }
  [[nodiscard]] double statements_a_second() const { return rate_of(statements, busy_seconds); }
  [[nodiscard]] double rate_without_reduction() const { return rate_of(programs, busy_seconds - reduction_seconds); }
};

struct Benchmark {
  Setting setting;
  std::vector<std::string> builds;
  Throughput baseline;
  Throughput limit;
  Throughput campaign;
  std::optional<Throughput> with_reference;   // It takes a GPU, and a build to leave out.
  std::vector<Throughput> scaling;            // From one job to all.
  std::map<std::string, double> cpu_seconds;  // Of the campaign, by phase.
  uint64_t peak_memory_bytes = 0;             // Likewise, of all its processes.
};

std::string benchmark_text(const Benchmark& benchmark);
std::string benchmark_json(const Benchmark& benchmark);

}  // namespace warpdiff
