#include "runner/bench/bench.h"

#include <iostream>

#include "runner/campaign/interrupt.h"
#include "runner/cli/setup.h"

namespace warpdiff {

ExitStatus bench_command(const Flags& flags) {
  constexpr double kDefaultSeconds = 20;
  catch_interrupts();
  CampaignOptions options = {.testbeds = testbeds_from(flags),
                             .jobs = jobs_from(flags),
                             .sources = sources_for({"random"}, false),
                             .seconds = flags.seconds.value_or(kDefaultSeconds),
                             .seed = flags.seed.value_or(0)};
  options.generation_for = [&](const Target& target) {
    return generation_options(flags.profile, flags.features, target, flags.size);
  };
  options.generation = options.generation_for(options.testbeds.front().target());
  options.known = known_from(flags);
  const Benchmark benchmark = run_benchmark(options, {flags.skipped.begin(), flags.skipped.end()}, warn);
  std::cout << (flags.json ? benchmark_json(benchmark) : benchmark_text(benchmark));
  return kNoFinding;
}

}  // namespace warpdiff
