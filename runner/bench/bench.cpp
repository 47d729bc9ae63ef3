#include "runner/bench/bench.h"

#include <fmt/format.h>

#include <algorithm>

#include "generator/input_error.h"
#include "reports/summary.h"
#include "runner/bench/baselines.h"
#include "runner/bench/footprint.h"
#include "runner/bench/limit.h"
#include "runner/campaign/interrupt.h"
#include "runner/machine_error.h"
#include "runner/process/temporary_folder.h"

namespace warpdiff {
namespace {

constexpr int kScalingFactor = 4;

double seconds_in(const Counts& milliseconds, const std::string& use) {
  return static_cast<double>(count_of(milliseconds, use)) / 1000;
}

struct CampaignRun {
  Throughput throughput;
  Tally tally;
};

CampaignRun measure_campaign(CampaignOptions options, CompileLog* log = nullptr) {
  for (Testbed& testbed : options.testbeds) {
    if (log != nullptr) testbed.on_batch_compiled = [log](const CompileRequest& request) { log->add(request); };
  }
  const TemporaryFolder scratch;
  const CampaignFolder folder = CampaignFolder::open_or_create(scratch.path(), keep_quiet);
  run_campaign(folder, options);
  Summary summary = summarise(folder);
  const Tally& tally = summary.tally;
  // A run tries the known bugs once, however long it lasts.
  const double triage =
      seconds_in(tally.core_milliseconds, "triage") - seconds_in(tally.core_milliseconds, "trying known bugs");
  return {{.jobs = options.jobs,
           .programs = total(tally.programs),
           .statements = total(tally.statements),
           .ptx_instructions = total(tally.ptx_instructions),
           .busy_seconds = static_cast<double>(total(tally.hunt_milliseconds)) / 1000 + triage,
           .reduction_seconds = triage,
           .bugs = summary.findings.size()},
          std::move(summary.tally)};
}

Throughput limit_of(Throughput campaign, const CompileLog& log, const CampaignOptions& options) {
  campaign.busy_seconds = log.seconds_to_repeat(options);
  campaign.reduction_seconds = 0;
  campaign.bugs = 0;
  return campaign;
}

// The campaign that `fuzz` runs if neither builds nor strategies are named.
DefaultCampaign measure_default(CampaignOptions options) {
  options.hunts_by_default = true;
  options.sources = sources_for({}, options.generation.profile != nullptr || options.generation.size > 0);
  for (Testbed& testbed : options.testbeds) {
    testbed.builds = {&testbed.mode(kDebugBuild), &testbed.mode(kOptimisedBuild)};
    testbed.checks_by_reference = false;
  }
  CompileLog log;
  const auto [whole, tally] = measure_campaign(options, &log);
  DefaultCampaign measured = {whole, limit_of(whole, log, options)};
  for (const auto& [name, programs] : tally.hunt_programs) {
    measured.builds[name] = {.jobs = options.jobs,
                             .programs = programs,
                             .ptx_instructions = count_of(tally.hunt_ptx_instructions, name),
                             .busy_seconds = seconds_in(tally.hunt_milliseconds, name),
                             .bugs = count_of(tally.hunt_bugs, name)};
  }
  for (const auto& [name, programs] : tally.programs) {
    measured.strategies[name] = {.jobs = options.jobs,
                                 .programs = programs,
                                 .ptx_instructions = count_of(tally.ptx_instructions, name),
                                 .busy_seconds = seconds_in(tally.core_milliseconds, name),
                                 .bugs = count_of(tally.bugs, name)};
  }
  return measured;
}

CampaignOptions hunting_only_in(const BuildMode& build, CampaignOptions options) {
  options.compares_builds = false;
  options.hunted = {&build};
  for (Testbed& testbed : options.testbeds) testbed.builds = {&testbed.mode(kDebugBuild)};
  return options;
}

// A job that waits for the GPU uses no CPU, but the executor does.
std::map<std::string, double> cpu_seconds_of(const CampaignRun& run, const Footprint& footprint) {
  std::map<std::string, double> seconds = {{"reduction", run.throughput.reduction_seconds}};
  double other = run.throughput.busy_seconds - run.throughput.reduction_seconds -
                 seconds_in(run.tally.core_milliseconds, "waiting for the GPU");
  for (const char* phase : {"generation", "interpreter", "NVRTC"}) {
    seconds[phase] = static_cast<double>(count_of(run.tally.phase_microseconds, phase)) / 1e6;
    other -= seconds[phase];
  }
  seconds["executor"] = footprint.executor_cpu_seconds;
  seconds["other"] = std::max(0.0, other);
  return seconds;
}

void stop_if_interrupted() {
  if (is_interrupted()) throw MachineError("interrupted before the benchmark was complete");
}

CampaignOptions against_reference(CampaignOptions options) {
  for (Testbed& testbed : options.testbeds) testbed.checks_by_reference = true;
  return options;
}

}  // namespace

Benchmark run_benchmark(const CampaignOptions& options, const Labels& skipped,
                        const std::function<void(const std::string&)>& announce) {
  const auto begin = [&](const std::string& part, const std::string& what) {
    stop_if_interrupted();
    if (!skipped.contains(part)) announce("measuring " + what);
    return !skipped.contains(part);
  };
  const Testbed& testbed = options.testbeds.front();
  Benchmark benchmark = {.setting = testbed.setting()};
  for (const BuildMode* mode : testbed.bulk_builds()) benchmark.builds.emplace_back(mode->name);

  // First, while this process holds no memory from the other measurements.
  begin("campaign", fmt::format("the campaign and its limit, for {} s each", options.seconds.value()));
  CompileLog log;
  CampaignRun run;
  const Footprint footprint = footprint_of([&] { run = measure_campaign(options, &log); });
  benchmark.campaign = run.throughput;
  benchmark.cpu_seconds = cpu_seconds_of(run, footprint);
  benchmark.peak_memory_bytes = footprint.peak_memory_bytes;
  benchmark.limit = limit_of(run.throughput, log, options);
  if (begin("baseline", "the baseline")) benchmark.baseline = one_kernel_a_compile(options);

  const CampaignOptions by_reference = against_reference(options);
  if (testbed.gpu && testbed.builds.front() == &mode_named("G") &&
      by_reference.testbeds.front().bulk_builds() != testbed.bulk_builds() &&
      begin("reference", "the campaign against the reference")) {
    benchmark.with_reference = measure_campaign(by_reference).throughput;
  }
  if (begin("default", "the default campaign and its limit")) benchmark.by_default = measure_default(options);
  if (begin("raw-ptx", "raw-ptx and its baseline")) {
    const BuildMode& raw = testbed.mode("raw-ptx");
    benchmark.raw_ptx = measure_campaign(hunting_only_in(raw, options)).throughput;
    if (const auto ptxas = testbed.toolkit.tool("ptxas"))
      benchmark.ptxas_baseline = one_ptxas_a_program(options, raw, *ptxas);
  }
  CampaignOptions fewer = options;
  for (fewer.jobs = 1; fewer.jobs < options.jobs; fewer.jobs *= kScalingFactor) {
    if (begin("scaling", fmt::format("the campaign with {} of {} jobs", fewer.jobs, options.jobs)))
      benchmark.scaling.push_back(measure_campaign(fewer).throughput);
  }
  if (!skipped.contains("scaling")) benchmark.scaling.push_back(benchmark.campaign);
  stop_if_interrupted();
  return benchmark;
}

}  // namespace warpdiff
