#include "runner/bench/bench.h"

#include <fmt/format.h>

#include <atomic>
#include <mutex>

#include "corpus/stopwatch.h"
#include "generator/ir/walk.h"
#include "reports/summary.h"
#include "runner/bench/footprint.h"
#include "runner/campaign/interrupt.h"
#include "runner/campaign/job_pool.h"
#include "runner/machine_error.h"
#include "runner/process/temporary_folder.h"

namespace warpdiff {
namespace {

using Programs = std::span<const Program* const>;
// Returns the seconds that count.
using Work = std::function<double(Programs, Harness&)>;

constexpr int kScalingFactor = 4;

// Gives every job `batch` random programs at a time. Making them does not count.
Throughput measure(const CampaignOptions& options, size_t batch, const Work& work) {
  Throughput throughput = {.jobs = options.jobs};
  std::mutex mutex;
  std::atomic<uint64_t> next_seed = options.seed.value();
  const Stopwatch run_time;
  JobPool pool;
  pool.run(options.jobs, options.testbeds, [&](Harness& harness) {
    do {
      const uint64_t first = next_seed.fetch_add(batch);
      std::vector<Program> programs(batch);
      std::vector<const Program*> pointers;
      uint64_t statements = 0;
      for (Program& program : programs) {
        program = generate(first + pointers.size(), options.generation).program;
        pointers.push_back(&program);
        statements += count_statements(program);
      }
      const double seconds = work(pointers, harness);
      const std::scoped_lock lock(mutex);
      throughput.programs += batch;
      throughput.statements += statements;
      throughput.busy_seconds += seconds;
    } while (run_time.seconds() < options.seconds.value() && !pool.is_dismissed());
  });
  return throughput;
}

double build_and_run(Programs programs, Harness& harness) {
  const Stopwatch spent;
  for (const BuildMode* mode : harness.testbed().bulk_builds()) harness.observe(programs, *mode);
  return spent.seconds();
}

double only_compile(Programs programs, Harness& harness) {
  double seconds = 0;
  for (const ModuleMembers& module : modules_of(programs)) {
    CompileRequest request = request_for(module.programs);
    const Stopwatch spent;
    for (const BuildMode* mode : harness.testbed().bulk_builds()) {
      request.mode = mode;
      harness.compiler().compile(request);
    }
    seconds += spent.seconds();
  }
  return seconds;
}

struct CampaignRun {
  Throughput throughput;
  Tally tally;
};

CampaignRun measure_campaign(const CampaignOptions& options) {
  const TemporaryFolder scratch;
  const CampaignFolder folder = CampaignFolder::open_or_create(scratch.path(), keep_quiet);
  run_campaign(folder, options);
  Tally tally = folder.tally();
  const auto seconds_in = [&](const std::string& use) {
    return static_cast<double>(count_of(tally.core_milliseconds, use)) / 1000;
  };
  return {{.jobs = options.jobs,
           .programs = total(tally.programs),
           .statements = total(tally.statements),
           .busy_seconds = seconds_in(std::string(options.sources.front()->strategy)) + seconds_in("triage"),
           .reduction_seconds = seconds_in("triage"),
           .bugs = summarise(folder).findings.size()},
          std::move(tally)};
}

// A job that waits for the GPU uses no CPU, but the executor does.
std::map<std::string, double> cpu_seconds_of(const CampaignRun& run, const Footprint& footprint) {
  std::map<std::string, double> seconds = {{"reduction", run.throughput.reduction_seconds}};
  double other = run.throughput.busy_seconds - run.throughput.reduction_seconds -
                 static_cast<double>(count_of(run.tally.core_milliseconds, "waiting for the GPU")) / 1000;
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

Benchmark run_benchmark(const CampaignOptions& options, const std::function<void(const std::string&)>& announce) {
  const auto begin = [&](const std::string& what) {
    stop_if_interrupted();
    announce(fmt::format("measuring {} for {} s", what, options.seconds.value()));
  };
  const Testbed& testbed = options.testbeds.front();
  Benchmark benchmark = {.setting = testbed.setting()};
  for (const BuildMode* mode : testbed.bulk_builds()) benchmark.builds.emplace_back(mode->name);

  // First, while this process holds no memory from the other measurements.
  begin("the campaign");
  CampaignRun run;
  const Footprint footprint = footprint_of([&] { run = measure_campaign(options); });
  benchmark.campaign = run.throughput;
  benchmark.cpu_seconds = cpu_seconds_of(run, footprint);
  benchmark.peak_memory_bytes = footprint.peak_memory_bytes;
  begin("the limit");
  benchmark.limit = measure(options, options.sources.front()->batch, only_compile);
  begin("the baseline");
  benchmark.baseline = measure(options, 1, build_and_run);

  const CampaignOptions by_reference = against_reference(options);
  if (testbed.gpu && testbed.builds.front() == &mode_named("G") &&
      by_reference.testbeds.front().bulk_builds() != testbed.bulk_builds()) {
    begin("the campaign against the reference");
    benchmark.with_reference = measure_campaign(by_reference).throughput;
  }
  CampaignOptions fewer = options;
  for (fewer.jobs = 1; fewer.jobs < options.jobs; fewer.jobs *= kScalingFactor) {
    begin(fmt::format("the campaign with {} of {} jobs", fewer.jobs, options.jobs));
    benchmark.scaling.push_back(measure_campaign(fewer).throughput);
  }
  benchmark.scaling.push_back(benchmark.campaign);
  stop_if_interrupted();
  return benchmark;
}

}  // namespace warpdiff
