#include "runner/harness/explain.h"

#include <algorithm>

namespace warpdiff {
namespace {

constexpr std::string_view kUnoptimised = "G";
constexpr std::string_view kOptimised = "O3";
constexpr std::string_view kWithoutPtxasOptimiser = "ptxas-O0";

bool passes(const Explanation& explanation, std::string_view build) {
  const auto found = std::ranges::find(explanation.builds, build, &BuildVerdict::build);
  return found != explanation.builds.end() && is_pass(found->verdict);
}

std::string stage_of_wrong_code(const Failure& failure, const Explanation& explanation) {
  if (failure.build == kUnoptimised && passes(explanation, kOptimised)) return "debug build";
  if (passes(explanation, kWithoutPtxasOptimiser)) return "ptxas";
  // A debug build that does not compile has a bug of its own.
  const auto debug = std::ranges::find(explanation.builds, kUnoptimised, &BuildVerdict::build);
  const bool is_wrong_too =
      debug == explanation.builds.end() || !(is_pass(debug->verdict) || fails_to_compile(debug->verdict));
  return is_wrong_too ? "front end" : "optimiser";
}

std::string stage_of_failed_compile(const Failure& failure, const Explanation& explanation, Compiler& compiler,
                                    CompileRequest source) {
  source.mode = &mode_named(failure.build);
  source.ptx_only = true;
  if (compiler.compile(source).status == CompileResult::kCompiled) {
    source.ptx_only = false;
    return source.links() && compiler.compile(source).stage == "linker" ? "linker" : "ptxas";
  }
  if (failure.build == kUnoptimised && passes(explanation, kOptimised)) return "debug build";
  return passes(explanation, kUnoptimised) ? "optimiser" : "front end";
}

}  // namespace

std::vector<const BuildMode*> modes_to_try(const Failure& failure, const Toolkit& toolkit, Builds builds) {
  const Verdict verdict = failure.outcome.verdict;
  const bool stalls = verdict == Verdict::kHang || verdict == Verdict::kFault || verdict == Verdict::kCompilerTimeout;
  std::vector<const BuildMode*> modes;
  for (const BuildMode& mode : all_modes()) {
    const bool tells_stage =
        mode.name == kUnoptimised || mode.name == kOptimised || mode.name == kWithoutPtxasOptimiser;
    if (can_build(toolkit, mode) && ((builds == Builds::kAll && !stalls) || tells_stage || mode.name == failure.build))
      modes.push_back(&mode);
  }
  return modes;
}

Explanation try_other_modes(const Failure& failure, const Toolkit& toolkit,
                            const std::function<Verdict(const BuildMode&)>& verdict_in, Builds builds) {
  Explanation explanation;
  for (const BuildMode* mode : modes_to_try(failure, toolkit, builds)) {
    const Verdict verdict = mode->name == failure.build ? failure.outcome.verdict : verdict_in(*mode);
    explanation.builds.push_back({std::string(mode->name), std::string(mode->flags), verdict});
  }
  if (!fails_to_compile(failure.outcome.verdict)) explanation.stage = stage_of_wrong_code(failure, explanation);
  return explanation;
}

Explanation explain(const Failure& failure, Compiler& compiler, CompileRequest source,
                    const std::function<Verdict(const BuildMode&)>& verdict_in, Builds builds) {
  Explanation explanation = try_other_modes(failure, compiler.toolkit(), verdict_in, builds);
  if (fails_to_compile(failure.outcome.verdict)) {
    explanation.stage = stage_of_failed_compile(failure, explanation, compiler, std::move(source));
  }
  return explanation;
}

}  // namespace warpdiff
