#include "runner/lab/explain.h"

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
  return passes(explanation, kUnoptimised) ? "optimiser" : "front end";
}

std::string stage_of_failed_compile(const Failure& failure, const Explanation& explanation, Compiler& compiler,
                                    CompileRequest source) {
  source.mode = &mode_named(failure.build);
  source.ptx_only = true;
  if (compiler.compile(source).status == CompileResult::kCompiled) {
    source.ptx_only = false;
    return source.mode->links && compiler.compile(source).stage == "linker" ? "linker" : "ptxas";
  }
  return passes(explanation, kUnoptimised) ? "optimiser" : "front end";
}

}  // namespace

Explanation explain(const Failure& failure, Compiler& compiler, CompileRequest source,
                    const std::function<Verdict(const BuildMode&)>& verdict_in) {
  const Verdict verdict = failure.outcome.verdict;
  const bool stalls = verdict == Verdict::kHang || verdict == Verdict::kFault || verdict == Verdict::kCompilerTimeout;
  Explanation explanation;
  for (const BuildMode& mode : all_modes()) {
    const bool is_known = mode.name == failure.build;
    const bool tells_stage =
        mode.name == kUnoptimised || mode.name == kOptimised || mode.name == kWithoutPtxasOptimiser;
    if (!can_build(compiler.toolkit(), mode) || (stalls && !is_known && !tells_stage)) continue;
    explanation.builds.push_back(
        {std::string(mode.name), std::string(mode.flags), is_known ? verdict : verdict_in(mode)});
  }
  explanation.stage = fails_to_compile(verdict)
                          ? stage_of_failed_compile(failure, explanation, compiler, std::move(source))
                          : stage_of_wrong_code(failure, explanation);
  return explanation;
}

}  // namespace warpdiff
