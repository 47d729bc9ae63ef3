#include "runner/harness/triage_backend.h"

#include <algorithm>

#include "runner/harness/explain.h"
#include "runner/harness/fingerprint.h"
#include "runner/harness/load_trace.h"

namespace warpdiff {
namespace {

Outcome test_one(Harness& harness, const Specimen& specimen, const Neighbours& neighbours, const BuildMode& mode,
                 bool execute) {
  return harness.observe(specimen.program, neighbours, mode, {.execute = execute}).against(specimen.expected);
}

std::vector<Outcome> test_all(Harness& harness, std::span<const Specimen> specimens, const Neighbours& neighbours,
                              const BuildMode& mode, bool execute) {
  std::vector<Outcome> outcomes;
  if (!neighbours.programs.empty()) {
    for (const Specimen& specimen : specimens)
      outcomes.push_back(test_one(harness, specimen, neighbours, mode, execute));
    return outcomes;
  }
  std::vector<const Program*> programs;
  for (const Specimen& specimen : specimens) programs.push_back(&specimen.program);
  for (const Observation& observation : harness.observe(programs, mode, {.execute = execute})) {
    outcomes.push_back(observation.against(specimens[outcomes.size()].expected));
  }
  return outcomes;
}

}  // namespace

TriageBackend backend_on(Harness& harness, const Neighbours& neighbours, std::function<bool()> should_stop) {
  TriageBackend backend = {.should_stop = std::move(should_stop)};
  backend.test = [&](std::span<const Specimen> specimens, const std::string& build, bool execute) {
    return test_all(harness, specimens, neighbours, mode_named(build), execute);
  };
  backend.test_afresh = [&](const Specimen& specimen, const std::string& build, bool execute) {
    Harness fresh(harness.testbed().fresh());
    return test_one(fresh, specimen, neighbours, mode_named(build), execute);
  };
  backend.explain = [&](const Specimen& specimen, const Failure& failure) {
    const bool execute = !fails_to_compile(failure.outcome.verdict);
    Explanation explanation =
        explain(failure, harness.compiler(), request_for(neighbours.around(specimen.program)),
                [&](const BuildMode& mode) { return test_one(harness, specimen, neighbours, mode, execute).verdict; });
    if (failure.outcome.verdict == Verdict::kLoadFailure &&
        std::ranges::none_of(explanation.builds, is_pass, &BuildVerdict::verdict)) {
      require_empty_module_loads(harness, mode_named(failure.build));
      explanation.stage = "compiler or driver";
    }
    return explanation;
  };
  backend.fingerprint = [&](const Program& program, const std::string& build) {
    return fingerprint_of(harness, program, mode_named(build));
  };
  return backend;
}

}  // namespace warpdiff
