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
  options.generation = generation_options(flags.profile, flags.features, options.testbeds.front().target(), flags.size);
  options.known = known_from(flags);
  const Benchmark benchmark = run_benchmark(options, warn);
  std::cout << (flags.json ? benchmark_json(benchmark) : benchmark_text(benchmark));
  return kNoFinding;
}

}  // namespace warpdiff
