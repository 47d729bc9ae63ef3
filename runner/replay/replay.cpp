#include "runner/replay/replay.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/triage/naming.h"
#include "corpus/triage/recheck.h"
#include "corpus/triage/recurrence.h"
#include "generator/emit/emit.h"
#include "generator/emit/linkage.h"
#include "generator/input_error.h"
#include "generator/ir/usage.h"
#include "generator/seeds/seed_classes.h"
#include "reports/differences.h"
#include "reports/inputs.h"
#include "runner/harness/device_runtime.h"
#include "runner/harness/symptoms.h"
#include "runner/harness/triage_backend.h"
#include "runner/replay/judge_file.h"

namespace warpdiff {
namespace {

std::string describe_launch(const Program& program) {
  const std::vector<std::string> flags = linkage_of(program).flags();
  return fmt::format("launched as <<<{}, {}>>>{}{}\n", program.shape.blocks, program.shape.block_size(),
                     flags.empty() ? "" : ", built with ", fmt::join(flags, " "));
}

std::string details_of(const Program& program, const Comparison& comparison) {
  std::string logs;
  std::vector<BuildOutputs> outputs;
  for (size_t index = 0; index < comparison.builds.size(); ++index) {
    const Observation& seen = comparison.observations[index].worst(digest_of(comparison.reference.outputs));
    if (fails_to_compile(seen.outcome.verdict)) logs += seen.log;
    if (seen.outcome.verdict == Verdict::kAgree) {
      outputs.push_back({comparison.builds[index]->name, seen.outputs});
    }
  }
  const Outputs& expected = comparison.reference.outputs;
  std::string differences = logs + describe_differences(program, expected, outputs);
  // A seed is an exhibit, so what it gives is shown even if that is right.
  if (std::ranges::count(seed_classes(), program, &SeedClass::program) == 0) {
    // Of many threads, the differences name each one's inputs.
    const bool needs_inputs = logs.empty() && !differences.empty() && program.shape.threads() == 1;
    return (needs_inputs ? describe_inputs(program) : "") + differences;
  }
  const bool passes = is_pass(comparison.ruling.failure.outcome.verdict);
  return describe_launch(program) + (passes ? describe_outputs(program, expected, outputs) : differences);
}

// For a failure that has been seen once.
Replay confirmed(const ProgramTarget& target, const Specimen& specimen, Failure failure, Harness& harness) {
  const TriageBackend backend = backend_on(harness, target.neighbours);
  const Verdict verdict = failure.outcome.verdict;
  const std::optional<Recurrence> recurrence = measure_recurrence(specimen, failure, backend, Processes::kFresh);
  if (!recurrence) {
    return without_bug(Verdict::kFlaky, fmt::format("{} gave {}{}, but not again in fresh processes", failure.build,
                                                    name_of(verdict), harness.testbed().on_gpu(verdict)));
  }
  failure.outcome = recurrence->outcomes.front();
  Replay result = {.failure = failure, .rate = recurrence->rate};
  result.explanation = backend.explain(specimen, failure, tries_for(result.rate, failure), Builds::kAll);
  if (target.finding && target.finding->failure == failure) {
    result.title = target.finding->title;
    return result;
  }
  const bool has_witness = std::ranges::any_of(result.explanation.builds, is_pass, &BuildVerdict::verdict);
  if (!has_witness && failure.needs_running() && verdict != Verdict::kLoadFailure) {
    return without_bug(Verdict::kInvalid, "every build contradicts the interpreter, so warpdiff is the suspect");
  }
  const std::string symptom = symptom_seen(harness, target.program, target.neighbours, failure);
  result.title = fmt::format("{} in {}{}{}{}", headline(result.explanation.stage, failure.outcome), failure.build,
                             result.rate.is_steady() ? "" : ", ", describe(result.rate, failure),
                             symptom.empty() ? "" : "; " + symptom);
  return result;
}

// `seen` is a failure that the program has just shown, though it may not now.
Replay replay_program(const ProgramTarget& target, Harness& harness, const std::optional<Failure>& seen = {}) {
  const Comparison comparison = compare_builds(target, harness);
  const Failure& failure = seen ? *seen : comparison.ruling.failure;
  const Verdict verdict = failure.outcome.verdict;
  for (const Observation& observation : comparison.observations) {
    if (is_pass(verdict) && !observation.dissent.empty()) return without_bug(Verdict::kFlaky, observation.dissent);
  }
  Replay result = is_bug(verdict)
                      ? confirmed(target, {target.program, digest_of(comparison.reference.outputs)}, failure, harness)
                      : without_bug(verdict, comparison.ruling.problem);
  if (verdict != Verdict::kInvalid) result.details = details_of(target.program, comparison);
  return result;
}

// If its own kernel no longer shows the bug, that of another case may.
Replay replay_finding(const ProgramTarget& target, Harness& harness) {
  const Failure& found = target.finding.value().failure;
  Replay result = replay_program(target, harness);
  const bool is_in_its_build = result.failure.build == found.build;
  if (is_in_its_build && standing_of(result.failure.outcome.verdict, found.outcome.verdict) == Standing::kPresent) {
    result.standing = Standing::kPresent;
    return result;
  }
  std::vector<Standing> standings;
  if (is_in_its_build || !(is_pass(result.failure.outcome.verdict) || is_bug(result.failure.outcome.verdict))) {
    standings.push_back(Standing::kNotTried);
  }
  for (const std::vector<CaseRef>& lot : lots_of(target.cases)) {
    const std::vector<Sighting> sightings = recheck(lot, backends_on(harness));
    if (sightings.size() < lot.size()) standings.push_back(Standing::kNotTried);
    for (const Sighting& sighting : sightings) {
      const Case& one = **std::ranges::find(lot, sighting.case_id, &Case::id);
      standings.push_back(standing_of(sighting.outcome.verdict, one.failure.outcome.verdict));
      if (standings.back() != Standing::kPresent) continue;
      const Failure failure = {sighting.outcome, one.failure.build};
      Replay other = replay_program({one.program, one.neighbours}, harness, failure);
      if (!is_bug(other.failure.outcome.verdict)) {
        standings.back() = Standing::kNotTried;
        continue;
      }
      other.details.insert(0, fmt::format("The finding's own kernel does not show the bug here. Its case {} does:\n{}",
                                          one.id, emit(one.program)));
      other.standing = Standing::kPresent;
      return other;
    }
  }
  result.standing = standing_of(standings);
  return result;
}

// None if the program needs no suffix, as in sm_90a, or the testbed has one.
std::optional<Harness> harness_with_suffix_for(const Program& program, const Testbed& testbed) {
  if (testbed.arch.suffix != 0 || !needs_of(program).is_specific) return std::nullopt;
  Testbed specific = testbed;
  specific.arch.suffix = 'a';
  return Harness(std::move(specific));
}

}  // namespace

Replay without_bug(Verdict verdict, const std::string& why) {
  if (verdict == Verdict::kAgree) return {{{verdict}}, "all builds give the same result"};
  if (verdict == Verdict::kCompiled) return {{{verdict}}, "all builds compile; nothing was executed"};
  const size_t line_end = std::min(why.find('\n'), why.size());
  return {.failure = {{verdict}},
          .title = why.substr(0, line_end),
          .details = why.substr(std::min(line_end + 1, why.size()))};
}

Comparison compare_builds(const ProgramTarget& target, Harness& harness) {
  const Testbed& testbed = harness.testbed();
  if (const auto why = why_no_child_launches(testbed.toolkit); why && has_children(target.program))
    throw InputError(*why);
  Comparison comparison = {.reference = interpret(target.program), .builds = testbed.builds};
  if (target.finding) {
    const BuildMode& found_in = testbed.mode(target.finding->failure.build);
    require_build(testbed.toolkit, found_in);
    // Last, so that it is the one blamed if it still fails.
    std::erase(comparison.builds, &found_in);
    comparison.builds.push_back(&found_in);
  }
  const Target needs = needs_of(target.program);
  if (const Target own = testbed.target_of(*comparison.builds.back()); !own.meets(needs)) {
    throw InputError(!own.has_arch_for(needs) ? "the program needs " + needs.arch_text()
                                              : "the program needs a newer toolkit than " + testbed.toolkit.name());
  }
  std::erase_if(comparison.builds, [&](const BuildMode* mode) { return !testbed.target_of(*mode).meets(needs); });
  // Some kernels are wrong only in some launches.
  constexpr int kLeastLaunches = 16;
  const int launches =
      std::max(kLeastLaunches, target.finding ? tries_for(target.finding->rate, target.finding->failure) : 1);
  // An undefined program could hang or fault the GPU, and would prove nothing.
  if (comparison.reference.defined()) {
    for (const BuildMode* mode : comparison.builds) {
      comparison.observations.push_back(
          harness.observe(target.program, target.neighbours, *mode, {.launches_each = launches, .outputs = true}));
    }
  }
  comparison.ruling = judge(comparison.reference, comparison.builds, comparison.observations);
  return comparison;
}

Replay replay(const ReplayTarget& target, const LaunchFlags& launch, Harness& harness, const FileFlags& flags) {
  return std::visit(Overloaded{
                        [&](const ProgramTarget& program) {
                          std::optional<Harness> specific = harness_with_suffix_for(program.program, harness.testbed());
                          Harness& used = specific ? *specific : harness;
                          Replay result =
                              program.finding ? replay_finding(program, used) : replay_program(program, used);
                          result.status = program.status;
                          return result;
                        },
                        [&](const FileTarget& user) { return judge_file(user.file, launch, flags, harness).result; },
                    },
                    target);
}

}  // namespace warpdiff
