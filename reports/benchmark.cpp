#include "reports/benchmark.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace warpdiff {
namespace {

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

double share_of_limit(const Throughput& campaign, const Throughput& limit) {
  return ratio(limit.busy_seconds, campaign.busy_seconds);
}

double raw_ptx_speedup(const Throughput& raw_ptx, const Throughput& baseline) {
  return ratio(raw_ptx.ptx_instructions_a_second(), baseline.ptx_instructions_a_second());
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

constexpr std::string_view kBenchmarkRow = "{:<36}{:>11}{:>14}{:>13}{:>10}{:>6}{:>16}\n";

std::string throughput_row(std::string_view name, const std::optional<Throughput>& measured) {
  if (!measured) return "";
  const auto unless_uncounted = [](double rate) { return rate > 0 ? fmt::format("{:.0f}", rate) : "-"; };
  return fmt::format(kBenchmarkRow, name, fmt::format("{:.1f}", measured->programs_a_second()),
                     unless_uncounted(measured->statements_a_second()),
                     unless_uncounted(measured->ptx_instructions_a_second()), measured->programs, measured->bugs,
                     fmt::format("{:.1f}", measured->bugs_a_core_hour()));
}

std::string default_campaign_rows(const DefaultCampaign& measured) {
  std::string text = throughput_row("default campaign", measured.whole) + throughput_row("  its limit", measured.limit);
  for (const auto& [name, part] : measured.builds) text += throughput_row("  build " + name, part);
  for (const auto& [name, part] : measured.strategies) text += throughput_row("  strategy " + name, part);
  return text;
}

nlohmann::json json_of(const std::optional<Throughput>& measured) {
  if (!measured) return nullptr;
  return {{"jobs", measured->jobs},
          {"programs", measured->programs},
          {"statements", measured->statements},
          {"programs_per_second", measured->programs_a_second()},
          {"programs_per_second_without_reduction", measured->rate_without_reduction()},
          {"statements_per_second", measured->statements_a_second()},
          {"ptx_instructions_per_second", measured->ptx_instructions_a_second()},
          {"bugs", measured->bugs},
          {"bugs_per_core_hour", measured->bugs_a_core_hour()}};
}

nlohmann::json json_of_default(const DefaultCampaign& measured) {
  nlohmann::json record = {{"campaign", json_of(measured.whole)},
                           {"limit", json_of(measured.limit)},
                           {"share_of_limit", share_of_limit(measured.whole, measured.limit)}};
  for (const auto& [name, part] : measured.builds) record["builds"][name] = json_of(part);
  for (const auto& [name, part] : measured.strategies) record["strategies"][name] = json_of(part);
  return record;
}

}  // namespace

std::string benchmark_text(const Benchmark& benchmark) {
  const Setting& setting = benchmark.setting;
  const Throughput& campaign = benchmark.campaign;
  std::string text = fmt::format("NVRTC {}, {}, builds {}, {} jobs, {}\n\n", setting.toolkit, setting.arch.name(),
                                 fmt::join(benchmark.builds, ","), campaign.jobs,
                                 setting.gpu.empty() ? "no GPU: nothing was executed or interpreted" : setting.gpu);
  text +=
      fmt::format(kBenchmarkRow, "", "programs/s", "statements/s", "PTX instr/s", "programs", "bugs", "bugs/core-hour");
  text += throughput_row("baseline: one kernel a compile", benchmark.baseline);
  text += throughput_row("limit: NVRTC alone", benchmark.limit);
  text += throughput_row("campaign", campaign);
  text += throughput_row("campaign against the reference", benchmark.with_reference);
  text += throughput_row("baseline: ptxas twice a program", benchmark.ptxas_baseline);
  text += throughput_row("raw-ptx", benchmark.raw_ptx);
  if (benchmark.by_default) text += default_campaign_rows(*benchmark.by_default);
  text += fmt::format("\nThe campaign reaches {:.0f}% of the limit, with {:.1f} statements a program.\nCPU time:",
                      100 * share_of_limit(campaign, benchmark.limit),
                      ratio(static_cast<double>(campaign.statements), static_cast<double>(campaign.programs)));
  for (const auto& [phase, share] : cpu_shares(benchmark)) text += fmt::format("  {} {:.1f}%", phase, 100 * share);
  const uint64_t megabytes = benchmark.peak_memory_bytes / 1'000'000;
  text += fmt::format("\nPeak memory: {} MB, {} MB a job\n", megabytes, megabytes / campaign.jobs);
  if (const auto& measured = benchmark.by_default) {
    text += fmt::format("The default campaign reaches {:.0f}% of its limit.\n",
                        100 * share_of_limit(measured->whole, measured->limit));
  }
  if (benchmark.raw_ptx && benchmark.ptxas_baseline) {
    text += fmt::format("raw-ptx tests {:.1f} times the PTX instructions of its baseline.\n",
                        raw_ptx_speedup(*benchmark.raw_ptx, *benchmark.ptxas_baseline));
  } else if (benchmark.raw_ptx) {
    text += "raw-ptx has no baseline, since this toolkit has no ptxas program.\n";
  }
  if (!benchmark.scaling.empty()) text += "\njobs  programs/s without reduction  speed-up\n";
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
                           {"reference", json_of(benchmark.with_reference)},
                           {"default", benchmark.by_default ? json_of_default(*benchmark.by_default) : nullptr},
                           {"raw_ptx", json_of(benchmark.raw_ptx)},
                           {"raw_ptx_baseline", json_of(benchmark.ptxas_baseline)},
                           {"raw_ptx_speedup", nullptr},
                           {"share_of_limit", share_of_limit(benchmark.campaign, benchmark.limit)},
                           {"cpu_shares", cpu_shares(benchmark)},
                           {"peak_memory_bytes", benchmark.peak_memory_bytes}};
  if (benchmark.raw_ptx && benchmark.ptxas_baseline)
    record["raw_ptx_speedup"] = raw_ptx_speedup(*benchmark.raw_ptx, *benchmark.ptxas_baseline);
  for (const Throughput& step : benchmark.scaling) {
    record["scaling"].emplace_back(json_of(step))["speedup"] = speedup_of(step, benchmark);
  }
  return record.dump() + "\n";
}

}  // namespace warpdiff
