#include "reports/benchmark.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace warpdiff {
namespace {

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

double share_of_limit(const Benchmark& benchmark) {
  return ratio(benchmark.campaign.programs_a_second(), benchmark.limit.programs_a_second());
}

// Hits are too rare for a short run on one core to meet its share of them, so reduction is left out.
double speedup_of(const Throughput& throughput, const Benchmark& benchmark) {
  return ratio(throughput.rate_without_reduction(), benchmark.scaling.front().rate_without_reduction());
}

std::map<std::string, double> cpu_shares(const Benchmark& benchmark) {
  double all = 0;
  for (const auto& [phase, seconds] : benchmark.cpu_seconds) all += seconds;
  std::map<std::string, double> shares;
  for (const auto& [phase, seconds] : benchmark.cpu_seconds) shares[phase] = ratio(seconds, all);
  return shares;
}

std::string throughput_row(std::string_view name, const Throughput& throughput) {
  return fmt::format("{:<36}{:>11.1f}{:>14.0f}{:>11}{:>6}\n", name, throughput.programs_a_second(),
                     throughput.statements_a_second(), throughput.programs, throughput.bugs);
}

nlohmann::json json_of(const Throughput& throughput) {
  return {{"jobs", throughput.jobs},
          {"programs", throughput.programs},
          {"statements", throughput.statements},
          {"programs_per_second", throughput.programs_a_second()},
          {"programs_per_second_without_reduction", throughput.rate_without_reduction()},
          {"statements_per_second", throughput.statements_a_second()},
          {"bugs", throughput.bugs}};
}

}  // namespace

std::string benchmark_text(const Benchmark& benchmark) {
  const Setting& setting = benchmark.setting;
  const Throughput& campaign = benchmark.campaign;
  std::string text = fmt::format("NVRTC {}, {}, builds {}, {} jobs, {}\n\n", setting.toolkit, setting.arch.name(),
                                 fmt::join(benchmark.builds, ","), campaign.jobs,
                                 setting.gpu.empty() ? "no GPU: nothing was executed or interpreted" : setting.gpu);
  text += fmt::format("{:<36}{:>11}{:>14}{:>11}{:>6}\n", "", "programs/s", "statements/s", "programs", "bugs");
  text += throughput_row("baseline: one kernel a compile", benchmark.baseline);
  text += throughput_row("limit: NVRTC alone", benchmark.limit);
  text += throughput_row("campaign", campaign);
  if (benchmark.with_reference) text += throughput_row("campaign against the reference", *benchmark.with_reference);
  text += fmt::format("\nThe campaign reaches {:.0f}% of the limit, with {:.1f} statements a program.\nCPU time:",
                      100 * share_of_limit(benchmark),
                      ratio(static_cast<double>(campaign.statements), static_cast<double>(campaign.programs)));
  for (const auto& [phase, share] : cpu_shares(benchmark)) text += fmt::format("  {} {:.1f}%", phase, 100 * share);
  const uint64_t megabytes = benchmark.peak_memory_bytes / 1'000'000;
  text += fmt::format("\nPeak memory: {} MB, {} MB a job\n\njobs  programs/s without reduction  speed-up\n", megabytes,
                      megabytes / campaign.jobs);
  for (const Throughput& step : benchmark.scaling) {
    text +=
        fmt::format("{:>4}{:>30.1f}{:>10.1f}\n", step.jobs, step.rate_without_reduction(), speedup_of(step, benchmark));
  }
  return text;
}

std::string benchmark_json(const Benchmark& benchmark) {
  nlohmann::json record = {{"toolkit", benchmark.setting.toolkit},
                           {"arch", benchmark.setting.arch.name()},
                           {"gpu", benchmark.setting.gpu},
                           {"executed", !benchmark.setting.gpu.empty()},
                           {"builds", benchmark.builds},
                           {"baseline", json_of(benchmark.baseline)},
                           {"limit", json_of(benchmark.limit)},
                           {"campaign", json_of(benchmark.campaign)},
                           {"reference", benchmark.with_reference ? json_of(*benchmark.with_reference) : nullptr},
                           {"share_of_limit", share_of_limit(benchmark)},
                           {"cpu_shares", cpu_shares(benchmark)},
                           {"peak_memory_bytes", benchmark.peak_memory_bytes}};
  for (const Throughput& step : benchmark.scaling) {
    record["scaling"].emplace_back(json_of(step))["speedup"] = speedup_of(step, benchmark);
  }
  return record.dump() + "\n";
}

}  // namespace warpdiff
