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
  uint64_t ptx_instructions = 0;
  double busy_seconds = 0;       // Of all jobs together.
  double reduction_seconds = 0;  // Part of that.
  size_t bugs = 0;

  [[nodiscard]] double rate_of(uint64_t count, double seconds) const {
    return seconds > 0 ? static_cast<double>(count) * jobs / seconds : 0;
  }
  [[nodiscard]] double programs_a_second() const { return rate_of(programs, busy_seconds); }
  [[nodiscard]] double statements_a_second() const { return rate_of(statements, busy_seconds); }
  [[nodiscard]] double ptx_instructions_a_second() const { return rate_of(ptx_instructions, busy_seconds); }
  [[nodiscard]] double bugs_a_core_hour() const { return 3600 * rate_of(bugs, busy_seconds) / jobs; }
  [[nodiscard]] double rate_without_reduction() const { return rate_of(programs, busy_seconds - reduction_seconds); }
};

// With all builds and strategies. The time of each leaves triage out, and its rates are as if it had all jobs.
struct DefaultCampaign {
  Throughput whole;
  Throughput limit;
  std::map<std::string, Throughput> builds = {};
  std::map<std::string, Throughput> strategies = {};
};

struct Benchmark {
  Setting setting;
  std::vector<std::string> builds;
  std::optional<Throughput> baseline;
  Throughput limit;
  Throughput campaign;
  std::optional<Throughput> with_reference;  // It takes a GPU, and a build to leave out.
  std::optional<DefaultCampaign> by_default;
  std::optional<Throughput> raw_ptx;
  std::optional<Throughput> ptxas_baseline;   // It takes the toolkit's ptxas program.
  std::vector<Throughput> scaling;            // From one job to all.
  std::map<std::string, double> cpu_seconds;  // Of the campaign, by phase.
  uint64_t peak_memory_bytes = 0;             // Likewise, of all its processes.
};

std::string benchmark_text(const Benchmark& benchmark);
std::string benchmark_json(const Benchmark& benchmark);

}  // namespace warpdiff
