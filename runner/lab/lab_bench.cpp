#include "runner/lab/lab_bench.h"

#include <algorithm>

#include "runner/lab/explain.h"
#include "runner/lab/fingerprint.h"
#include "runner/lab/load_trace.h"

namespace warpdiff {
namespace {

Outcome test_one(Lab& lab, const Specimen& specimen, const Neighbours& neighbours, const BuildMode& mode,
                 bool execute) {
  return lab.observe(specimen.program, neighbours, mode, {.execute = execute}).against(specimen.expected);
}

std::vector<Outcome> test_all(Lab& lab, std::span<const Specimen> specimens, const Neighbours& neighbours,
                              const BuildMode& mode, bool execute) {
  std::vector<Outcome> outcomes;
  if (!neighbours.programs.empty()) {
    for (const Specimen& specimen : specimens) outcomes.push_back(test_one(lab, specimen, neighbours, mode, execute));
    return outcomes;
  }
  std::vector<const Program*> programs;
  for (const Specimen& specimen : specimens) programs.push_back(&specimen.program);
  for (const Observation& observation : lab.observe(programs, mode, {.execute = execute})) {
    outcomes.push_back(observation.against(specimens[outcomes.size()].expected));
  }
  return outcomes;
}

}  // namespace

Bench bench_on(Lab& lab, const Neighbours& neighbours, std::function<bool()> should_stop) {
  Bench bench = {.should_stop = std::move(should_stop)};
  bench.test = [&](std::span<const Specimen> specimens, const std::string& build, bool execute) {
    return test_all(lab, specimens, neighbours, mode_named(build), execute);
  };
  bench.test_afresh = [&](const Specimen& specimen, const std::string& build, bool execute) {
    Lab fresh(lab.rig().fresh());
    return test_one(fresh, specimen, neighbours, mode_named(build), execute);
  };
  bench.explain = [&](const Specimen& specimen, const Failure& failure) {
    const bool execute = !fails_to_compile(failure.outcome.verdict);
    Explanation explanation =
        explain(failure, lab.compiler(), request_for(neighbours.around(specimen.program)),
                [&](const BuildMode& mode) { return test_one(lab, specimen, neighbours, mode, execute).verdict; });
    if (failure.outcome.verdict == Verdict::kLoadFailure &&
        std::ranges::none_of(explanation.builds, is_pass, &BuildVerdict::verdict)) {
      require_empty_module_loads(lab, mode_named(failure.build));
      explanation.stage = "compiler or driver";
    }
    return explanation;
  };
  bench.fingerprint = [&](const Program& program, const std::string& build) {
    return fingerprint_of(lab, program, mode_named(build));
  };
  return bench;
}

}  // namespace warpdiff
