#include "runner/harness/triage_backend.h"

#include <algorithm>

#include "generator/edit/queries.h"
#include "generator/emit/linkage.h"
#include "generator/ir/usage.h"
#include "runner/harness/compiled_code.h"
#include "runner/harness/explain.h"
#include "runner/harness/load_trace.h"
#include "runner/machine_error.h"

namespace warpdiff {
namespace {

// One program among its neighbours.
struct Member {
  const Specimen& specimen;
  const Neighbours& neighbours;
};

// A toolkit that takes the program in neither plain build lacks something that it uses, and shows no bug by that.
Outcome outcome_of(const Observation& seen, const Member& member, Harness& harness) {
  const auto is_rejected_in = [&](const char* build) {
    const BuildMode& mode = harness.testbed().mode(build);
    return harness.observe(member.specimen.program, member.neighbours, mode, {.execute = false}).refusal ==
           Refusal::kRejected;
  };
  if (seen.refusal == Refusal::kRejected && is_rejected_in(kOptimisedBuild) && is_rejected_in(kDebugBuild)) {
    return {Verdict::kInvalid, seen.outcome.signature};
  }
  return seen.against(member.specimen.expected);
}

Outcome compile_afresh(Harness& harness, const Member& member, const BuildMode& mode) {
  harness.compiler().count_stand_in();
  Harness fresh(harness.testbed());
  return fresh.observe(member.specimen.program, member.neighbours, mode, {.execute = false}).outcome;
}

Outcome test_one(Harness& harness, const Member& member, const Failure& sought, int tries) {
  const BuildMode& mode = harness.testbed().mode(sought.build);
  const Watch watch = {.execute = sought.needs_running(), .launches_each = tries};
  Outcome outcome =
      outcome_of(harness.observe(member.specimen.program, member.neighbours, mode, watch), member, harness);
  while (!watch.execute && is_pass(outcome.verdict) && --tries > 0) outcome = compile_afresh(harness, member, mode);
  return outcome;
}

std::vector<Outcome> test_all(Harness& harness, std::span<const Specimen> specimens, const Neighbours& neighbours,
                              const Failure& sought, int tries) {
  std::vector<Outcome> outcomes;
  if (!neighbours.programs.empty() || (tries > 1 && !sought.needs_running())) {
    for (const Specimen& specimen : specimens)
      outcomes.push_back(test_one(harness, {specimen, neighbours}, sought, tries));
    return outcomes;
  }
  std::vector<const Program*> programs;
  for (const Specimen& specimen : specimens) programs.push_back(&specimen.program);
  const Watch watch = {.execute = sought.needs_running(), .launches_each = tries};
  for (const Observation& observation : harness.observe(programs, harness.testbed().mode(sought.build), watch)) {
    outcomes.push_back(outcome_of(observation, {specimens[outcomes.size()], neighbours}, harness));
  }
  return outcomes;
}

std::vector<Outcome> repeat(Harness& harness, const Member& member, const Failure& sought, int tries) {
  const BuildMode& mode = harness.testbed().mode(sought.build);
  std::vector<Outcome> outcomes;
  if (!sought.needs_running()) {
    while (std::ssize(outcomes) < tries) outcomes.push_back(compile_afresh(harness, member, mode));
    return outcomes;
  }
  Observation first = harness.observe(member.specimen.program, member.neighbours, mode, {.launches_each = tries});
  std::vector<Observation> launches = std::exchange(first.relaunches, {});
  launches.insert(launches.begin(), std::move(first));
  for (const Observation& launch : launches) outcomes.push_back(launch.against(member.specimen.expected));
  return outcomes;
}

// ptxas expands an intrinsic at every level, and the optimiser does not look inside inline PTX.
std::string allowing_for_intrinsics(std::string stage, const Program& program) {
  for_each_intrinsic(program, [&](const Intrinsic& intrinsic) {
    const auto is_ptx = [](const std::string& helper) { return helper.find("asm") != std::string::npos; };
    if (stage == "front end") stage = "ptxas or front end";
    if (stage == "optimiser" && std::ranges::any_of(intrinsic.row->helpers, is_ptx)) stage = "optimiser or ptxas";
  });
  return stage;
}

Explanation explain_member(Harness& harness, const Member& member, const Failure& failure, int tries, Builds builds) {
  const std::vector<const Program*> module = member.neighbours.around(member.specimen.program);
  const auto verdict_in = [&](const BuildMode& mode) {
    return test_one(harness, member, {failure.outcome, mode.name}, tries).verdict;
  };
  Explanation explanation = explain(failure, harness, request_for(module), verdict_in, builds);
  const BuildMode& mode = harness.testbed().mode(failure.build);
  // What goes wrong only at times depends on timing, which like instructions need not share.
  if (tries > 1 && failure.needs_running() && is_retargeted(mode, harness.testbed().arch))
    explanation.stage = kRetargetedStage;
  if (failure.needs_running()) explanation.stage = allowing_for_intrinsics(explanation.stage, member.specimen.program);
  if (failure.outcome.verdict == Verdict::kLoadFailure &&
      std::ranges::none_of(explanation.builds, is_pass, &BuildVerdict::verdict)) {
    require_empty_module_loads(harness, mode);
    explanation.stage = "compiler or driver";
  }
  return explanation;
}

}  // namespace

TriageBackend backend_on(Harness& harness, const Neighbours& neighbours, ShouldStop should_stop) {
  TriageBackend backend = {.setting = harness.testbed().setting(), .should_stop = std::move(should_stop)};
  backend.can_try = [&](const Program& program, const Failure& sought) {
    const Testbed& testbed = harness.testbed();
    return testbed.can_show(sought) && testbed.target_of(testbed.mode(sought.build)).meets(needs_of(program));
  };
  backend.test = [&](std::span<const Specimen> specimens, const Failure& sought, int tries) {
    try {
      return test_all(harness, specimens, neighbours, sought, tries);
    } catch (const OutOfMemory& error) {
      // Beside a program that breaks the compiler, another may send it into a loop. That must not end the reduction.
      if (sought.needs_running()) throw;
      return std::vector<Outcome>(specimens.size(), {Verdict::kInvalid, error.what()});
    }
  };
  backend.repeat = [&](const Specimen& specimen, const Failure& sought, int tries, Processes processes) {
    if (processes == Processes::kAny || !sought.needs_running())
      return repeat(harness, {specimen, neighbours}, sought, tries);
    harness.compiler().count_stand_in();
    Harness fresh(harness.testbed().fresh());
    return repeat(fresh, {specimen, neighbours}, sought, tries);
  };
  backend.explain = [&](const Specimen& specimen, const Failure& failure, int tries, Builds builds) {
    return explain_member(harness, {specimen, neighbours}, failure, tries, builds);
  };
  backend.inspect = [&](const Program& program, const std::string& build) {
    return compiled_code_of(harness.compile(std::array{&program}, harness.testbed().mode(build), true));
  };
  return backend;
}

Backends backends_on(Harness& harness, ShouldStop should_stop) {
  return [&harness, should_stop = std::move(should_stop)](const Neighbours& neighbours) {
    return backend_on(harness, neighbours, should_stop);
  };
}

}  // namespace warpdiff
