#include "runner/bench/baselines.h"

#include <atomic>
#include <mutex>

#include "corpus/stopwatch.h"
#include "generator/ir/walk.h"
#include "generator/launch/contents.h"
#include "runner/campaign/job_pool.h"
#include "runner/compile/opcodes.h"
#include "runner/compile/ptxas.h"
#include "runner/harness/run_on_cards.h"

namespace warpdiff {
namespace {

struct Effort {
  double seconds = 0;
  uint64_t ptx_instructions = 0;
};

// A program for which `work` gives nothing does not count.
Throughput one_at_a_time(const CampaignOptions& options,
                         const std::function<std::optional<Effort>(const Program&, Harness&)>& work) {
  Throughput throughput = {.jobs = options.jobs};
  std::mutex mutex;
  std::atomic<uint64_t> next_seed = options.seed.value();
  const Stopwatch run_time;
  JobPool pool;
  pool.run(options.jobs, options.testbeds, [&](Harness& harness) {
    do {
      const Program program = generate(next_seed++, options.generation).program;
      const std::optional<Effort> effort = work(program, harness);
      if (!effort) continue;
      const std::scoped_lock lock(mutex);
      ++throughput.programs;
      throughput.statements += count_statements(program);
      throughput.ptx_instructions += effort->ptx_instructions;
      throughput.busy_seconds += effort->seconds;
    } while (run_time.seconds() < options.seconds.value() && !pool.is_dismissed());
  });
  return throughput;
}

}  // namespace

Throughput one_kernel_a_compile(const CampaignOptions& options) {
  return one_at_a_time(options, [](const Program& program, Harness& harness) {
    const Stopwatch spent;
    Effort effort;
    Tally unused;
    for (const BuildMode* mode : harness.testbed().bulk_builds())
      harness.observe(program, {}, *mode,
                      {.in_bulk = true, .tally = &unused, .ptx_instructions = &effort.ptx_instructions});
    effort.seconds = spent.seconds();
    return effort;
  });
}

Throughput one_ptxas_a_program(const CampaignOptions& options, const BuildMode& build,
                               const std::filesystem::path& ptxas) {
  return one_at_a_time(options, [&](const Program& program, Harness& harness) -> std::optional<Effort> {
    CompileRequest request = request_for(std::array{&program});
    request.mode = &build;
    request.ptx_only = true;
    const CompileResult made = harness.compiler().compile(request);
    if (made.status != CompileResult::kCompiled) return std::nullopt;
    Testbed testbed = harness.testbed();
    const std::vector launches = {launch_of(program)};
    const Stopwatch spent;
    for (const char* level : {"-O0", "-O3"}) {
      const CompileResult assembled = assemble_with_program(ptxas, made.ptx, testbed.arch, {level});
      if (assembled.status != CompileResult::kCompiled) return std::nullopt;
      if (testbed.gpu) run_on_cards(testbed, assembled.cubin, std::array{&program}, launches, {.in_bulk = true});
    }
    return Effort{spent.seconds(), ptx_instructions(made.ptx).size()};
  });
}

}  // namespace warpdiff
