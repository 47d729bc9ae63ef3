#include "runner/harness/explain.h"

#include <algorithm>

#include "runner/compile/read_only_loads.h"
#include "runner/features/same_sass.h"

namespace warpdiff {
namespace {

Verdict verdict_of(std::string_view build, const Explanation& explanation) {
  const auto found = std::ranges::find(explanation.builds, build, &BuildVerdict::build);
  return found == explanation.builds.end() ? Verdict::kInvalid : found->verdict;
}

bool is_debug_only(const BuildMode& mode, const Explanation& explanation) {
  return mode.name == kDebugBuild && is_pass(verdict_of(kOptimisedBuild, explanation));
}

// What makes a build's PTX.
std::string stage_before_ptxas(const BuildMode& mode) {
  const Step& first = mode.steps.front();
  if (!first.is_tested) return std::string(kOwnPtxStage);
  return first.arch == Arch() ? "optimiser" : "optimiser for " + first.arch.name();
}

std::string stage_of_wrong_code(const Failure& failure, const Explanation& explanation, const Testbed& testbed) {
  const BuildMode& mode = testbed.mode(failure.build);
  if (is_debug_only(mode, explanation)) return "debug build";
  if (is_pass(verdict_of(mode.without_ptxas_optimiser, explanation))) return "ptxas";
  // What would tell them apart is a debug build of the same PTX.
  if (is_retargeted(mode, testbed.arch)) return "optimiser or ptxas for " + mode.steps.front().arch.name();
  // A debug build that does not compile has a bug of its own.
  const Verdict debug = verdict_of(kDebugBuild, explanation);
  const bool is_debug_wrong = !is_pass(debug) && !fails_to_compile(debug);
  return is_debug_wrong && mode.steps.front().is_tested ? "front end" : stage_before_ptxas(mode);
}

// Whether the code that ran is also what the architecture that the PTX was made for gets.
bool is_built_alike_natively(const BuildMode& mode, Compiler& compiler, CompileRequest source) {
  source.mode = &mode;
  const CompileResult retargeted = compiler.compile(source);
  BuildMode native = mode;
  native.steps.back().arch = mode.steps.front().arch;
  source.mode = &native;
  const CompileResult natively = compiler.compile(source);
  return retargeted.status == CompileResult::kCompiled && natively.status == CompileResult::kCompiled &&
         compute_alike(retargeted.cubin, natively.cubin);
}

bool is_wrong_natively_too(const Explanation& explanation, Harness& harness, const CompileRequest& source) {
  const BuildMode& twin = harness.testbed().mode(source.mode->without_ptxas_optimiser);
  const Verdict verdict = verdict_of(twin.name, explanation);
  const bool is_twin_wrong = is_bug(verdict) && !fails_to_compile(verdict);
  return is_built_alike_natively(*source.mode, harness.compiler(), source) ||
         (is_twin_wrong && is_built_alike_natively(twin, harness.compiler(), source));
}

std::string stage_of_failed_compile(const Explanation& explanation, Compiler& compiler, CompileRequest source) {
  const BuildMode& mode = *source.mode;
  source.ptx_only = true;
  if (compiler.compile(source).status == CompileResult::kCompiled) {
    source.ptx_only = false;
    const auto pipeline = pipeline_of(mode, compiler.toolkit(), {}, source.linkage);
    const bool links_cubin = pipeline.size() > 1 && pipeline.front().output == Artifact::kCubin;
    if (!links_cubin && mode.steps.back().is_tested) return "ptxas";
    const std::string stage = compiler.compile(source).stage;
    return stage == "linker" || stage == kRetargetedStage ? stage : "ptxas";
  }
  if (!mode.steps.front().is_tested) return stage_before_ptxas(mode);
  if (is_debug_only(mode, explanation)) return "debug build";
  return is_pass(verdict_of(kDebugBuild, explanation)) ? stage_before_ptxas(mode) : "front end";
}

}  // namespace

bool is_retargeted(const BuildMode& mode, Arch arch) {
  return !mode.steps.back().is_tested && mode.steps.front().arch.number != arch.number;
}

std::vector<const BuildMode*> modes_to_try(const Failure& failure, const Testbed& testbed, Builds builds) {
  const Verdict verdict = failure.outcome.verdict;
  const bool stalls = verdict == Verdict::kHang || verdict == Verdict::kFault || verdict == Verdict::kCompilerTimeout ||
                      failure.outcome.signature == kRunawayMemory;
  const Labels for_stage = {kDebugBuild, kOptimisedBuild, failure.build,
                            testbed.mode(failure.build).without_ptxas_optimiser};
  std::vector<const BuildMode*> modes;
  for (const BuildMode& mode : testbed.table->all()) {
    const bool is_wanted = for_stage.contains(mode.name) || (builds == Builds::kAll && !stalls && !mode.is_hunted());
    if (is_wanted && can_build(testbed.toolkit, mode)) modes.push_back(&mode);
  }
  return modes;
}

Explanation try_other_modes(const Failure& failure, const Testbed& testbed,
                            const std::function<Verdict(const BuildMode&)>& verdict_in, Builds builds) {
  Explanation explanation;
  for (const BuildMode* mode : modes_to_try(failure, testbed, builds)) {
    const Verdict verdict = mode->name == failure.build ? failure.outcome.verdict : verdict_in(*mode);
    if (verdict != Verdict::kInvalid) explanation.builds.push_back({mode->name, mode->flags(), verdict});
  }
  if (failure.needs_running()) explanation.stage = stage_of_wrong_code(failure, explanation, testbed);
  return explanation;
}

Explanation explain(const Failure& failure, Harness& harness, CompileRequest source,
                    const std::function<Verdict(const BuildMode&)>& verdict_in, Builds builds) {
  Explanation explanation = try_other_modes(failure, harness.testbed(), verdict_in, builds);
  source.mode = &harness.testbed().mode(failure.build);
  if (!failure.needs_running()) {
    explanation.stage = stage_of_failed_compile(explanation, harness.compiler(), std::move(source));
  } else if (is_retargeted(*source.mode, harness.testbed().arch) &&
             !is_wrong_natively_too(explanation, harness, source)) {
    explanation.stage = kRetargetedStage;
  } else if (is_in_ptxas(explanation.stage)) {
    source.ptx_only = true;
    // ptxas is entitled to rely on that, and does so only when it optimises.
    if (loads_written_memory_as_read_only(harness.compiler().compile(source).ptx)) {
      explanation.stage = stage_before_ptxas(*source.mode);
    }
  }
  return explanation;
}

}  // namespace warpdiff
