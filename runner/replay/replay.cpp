#include "runner/replay/replay.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/triage/naming.h"
#include "generator/emit/linkage.h"
#include "generator/input_error.h"
#include "generator/ir/usage.h"
#include "generator/seeds/seed_classes.h"
#include "reports/differences.h"
#include "runner/harness/device_runtime.h"
#include "runner/harness/symptoms.h"
#include "runner/harness/triage_backend.h"
#include "runner/replay/cuda_file.h"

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
    const Observation& seen = comparison.observations[index];
    if (fails_to_compile(seen.outcome.verdict)) logs += seen.log;
    if (seen.outcome.verdict == Verdict::kAgree) {
      outputs.push_back({std::string(comparison.builds[index]->name), seen.outputs});
    }
  }
  const Outputs& expected = comparison.reference.outputs;
  std::string differences = logs + describe_differences(program, expected, outputs);
  // A seed is an exhibit, so what it gives is shown even if that is right.
  if (std::ranges::count(seed_classes(), program, &SeedClass::program) == 0) return differences;
  const bool passes = is_pass(comparison.ruling.failure.outcome.verdict);
  return describe_launch(program) + (passes ? describe_outputs(program, expected, outputs) : differences);
}

Replay replay_program(const ProgramTarget& target, Harness& harness) {
  const Comparison comparison = compare_builds(target, harness);
  const Failure& failure = comparison.ruling.failure;
  const Verdict verdict = failure.outcome.verdict;
  for (const Observation& seen : comparison.observations) {
    if (is_pass(verdict) && !seen.dissent.empty()) return without_bug(Verdict::kFlaky, seen.dissent);
  }
  if (!is_bug(verdict)) {
    Replay result = without_bug(verdict, comparison.ruling.problem);
    if (is_pass(verdict)) result.details = details_of(target.program, comparison);
    return result;
  }

  const Specimen specimen = {target.program, digest_of(comparison.reference.outputs)};
  const TriageBackend backend = backend_on(harness, target.neighbours, [] { return false; });
  const Outcome again = backend.test_afresh(specimen, failure.build, !fails_to_compile(verdict));
  Replay result = {failure};
  if (again == failure.outcome) {
    result.explanation = backend.explain(specimen, failure);
    const bool is_as_found = target.finding && target.finding->failure == failure;
    result.title = is_as_found
                       ? target.finding->title
                       : fmt::format("{} in {}{}", headline(result.explanation.stage, failure.outcome), failure.build,
                                     symptom_suffix(harness, target.program, target.neighbours, failure));
    const bool has_witness = std::ranges::any_of(result.explanation.builds, is_pass, &BuildVerdict::verdict);
    if (!has_witness && !is_as_found && !fails_to_compile(verdict) && verdict != Verdict::kLoadFailure) {
      result = without_bug(Verdict::kInvalid, "every build contradicts the interpreter, so warpdiff is the suspect");
    }
  } else {
    result = without_bug(Verdict::kFlaky,
                         fmt::format("{} gave {}{}, then {} in fresh processes", failure.build, name_of(verdict),
                                     harness.testbed().on_gpu(verdict), name_of(again.verdict)));
  }
  result.details = details_of(target.program, comparison);
  return result;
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
  if (const Target needs = needs_of(target.program); !testbed.target().meets(needs)) {
    throw InputError(needs.arch > testbed.arch ? fmt::format("the program needs sm_{} or newer", needs.arch)
                                               : "the program needs a newer toolkit than " + testbed.toolkit.name());
  }
  Comparison comparison = {.reference = interpret(target.program), .builds = testbed.builds};
  if (target.finding) {
    const BuildMode& found_in = mode_named(target.finding->failure.build);
    if (!can_build(testbed.toolkit, found_in)) {
      throw InputError(fmt::format("NVRTC {} has no build {}", testbed.toolkit.name(), found_in.name));
    }
    // Last, so that it is the one blamed if it still fails.
    std::erase(comparison.builds, &found_in);
    comparison.builds.push_back(&found_in);
  }
  // An undefined program could hang or fault the GPU, and would prove nothing.
  if (comparison.reference.defined()) {
    for (const BuildMode* mode : comparison.builds) {
      comparison.observations.push_back(harness.observe(target.program, target.neighbours, *mode, {.outputs = true}));
    }
  }
  comparison.ruling = judge(comparison.reference, comparison.builds, comparison.observations);
  return comparison;
}

Replay replay(const ReplayTarget& target, const LaunchFlags& launch, Harness& harness, const FileFlags& flags) {
  return std::visit(Overloaded{
                        [&](const ProgramTarget& program) { return replay_program(program, harness); },
                        [&](const KernelFileTarget& kernel) {
                          const CudaFile opened = open_cuda_file(kernel.file, launch, flags, harness);
                          return inquire(*opened.subject, opened.inquiry);
                        },
                    },
                    target);
}

}  // namespace warpdiff
