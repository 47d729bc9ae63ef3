#include "runner/lab/lab.h"

#include <algorithm>

#include "corpus/stopwatch.h"
#include "generator/emit/emit.h"
#include "generator/emit/module_budget.h"
#include "generator/launch/contents.h"
#include "runner/compile/opcodes.h"
#include "runner/features/module_features.h"
#include "runner/lab/run_on_cards.h"

namespace warpdiff {
namespace {

bool fit_one_module(std::span<const Program* const> programs) {
  ModuleBudget budget;
  return std::ranges::all_of(programs, [&](const Program* program) { return budget.try_add(*program); });
}

bool spoils_module(const Observation& observation) {
  return fails_to_compile(observation.outcome.verdict) || observation.outcome.verdict == Verdict::kLoadFailure;
}

Verdict verdict_of(CompileResult::Status status) {
  switch (status) {
    case CompileResult::kCompiled: return Verdict::kCompiled;
    case CompileResult::kRejected:
    case CompileResult::kInternalError: return Verdict::kCompilerError;
    case CompileResult::kCrashed: return Verdict::kCompilerCrash;
    case CompileResult::kTimedOut: break;
  }
  return Verdict::kCompilerTimeout;
}

Verdict verdict_of(RunResult::Status status) {
  switch (status) {
    case RunResult::kRan: return Verdict::kAgree;
    case RunResult::kLoadFailed: return Verdict::kLoadFailure;
    case RunResult::kFaulted: return Verdict::kFault;
    case RunResult::kHung: return Verdict::kHang;
    case RunResult::kRefused: break;
  }
  return Verdict::kInvalid;
}

}  // namespace

Observation observation_of(const CompileResult& result) {
  return {.outcome = {verdict_of(result.status), result.signature},
          .log = result.log,
          .is_rejected = result.status == CompileResult::kRejected};
}

Observation observation_of(RunResult result) {
  return {.outcome = {verdict_of(result.status), std::move(result.error)},
          .digest = result.digest,
          .outputs = std::move(result.outputs)};
}

CompileResult Lab::compile(std::span<const Program* const> programs, const BuildMode& mode, bool want_ptx) {
  return compiler_.compile({.source = emit_module(programs),
                            .mode = &mode,
                            .want_ptx = want_ptx,
                            .timeout = rig_.compile_timeout + std::chrono::seconds(programs.size())});
}

std::vector<Observation> Lab::observe_whole(std::span<const Program* const> programs, size_t first, size_t count,
                                            const BuildMode& mode, Watch watch) {
  const CompileResult compiled = compile(programs, mode, watch.tally != nullptr || watch.features);
  if (compiled.status == CompileResult::kCompiled && watch.tally != nullptr) {
    watch.tally->ptx_opcodes.merge(ptx_opcodes(compiled.ptx));
    watch.tally->sass_opcodes.merge(sass_opcodes(compiled.cubin));
  }
  const auto with_features = [&](std::vector<Observation> observations) {
    if (!watch.features || compiled.status != CompileResult::kCompiled) return observations;
    std::vector<CompilerFeatures> features = module_features(programs, compiled, watch.feature_names);
    for (size_t index = 0; index < count; ++index) observations[index].features = std::move(features[first + index]);
    return observations;
  };
  if (compiled.status != CompileResult::kCompiled || !watch.execute || !rig_.executor) {
    return with_features({count, observation_of(compiled)});
  }
  std::vector<Launch> launches;
  for (size_t position = first; position < first + count; ++position) {
    launches.push_back(launch_of(*programs[position], {position, programs.size()}));
  }
  const Stopwatch waiting;
  std::vector<Observation> observations =
      run_on_cards(rig_, compiled.cubin, programs.subspan(first, count), launches, watch);
  if (watch.tally != nullptr) watch.tally->core_milliseconds["waiting for the GPU"] += waiting.milliseconds();
  return with_features(std::move(observations));
}

std::vector<Observation> Lab::observe(std::span<const Program* const> programs, const BuildMode& mode, Watch watch) {
  if (programs.empty()) return {};
  const size_t half = programs.size() / 2;
  const auto observe_halves = [&] {
    std::vector<Observation> parts = observe(programs.first(half), mode, watch);
    std::ranges::move(observe(programs.subspan(half), mode, watch), std::back_inserter(parts));
    return parts;
  };
  if (!fit_one_module(programs)) return observe_halves();
  std::vector<Observation> whole = observe_whole(programs, 0, programs.size(), mode, watch);
  const auto spoiled = std::ranges::find_if(whole, spoils_module);
  if (programs.size() == 1 || spoiled == whole.end()) return whole;

  std::vector<Observation> parts = observe_halves();
  const bool is_traced = std::ranges::any_of(parts, [](const Observation& part) {  //
    return spoils_module(part) || part.module_failure;
  });
  // A module may fairly exceed a limit, or take too long, where its parts do not.
  if (!is_traced && !spoiled->is_rejected && spoiled->outcome.verdict != Verdict::kCompilerTimeout) {
    ModuleFailure failure = {spoiled->outcome};
    for (const Program* neighbour : programs.subspan(1)) failure.neighbours.programs.push_back(*neighbour);
    parts.front().module_failure = std::move(failure);
  }
  return parts;
}

Observation Lab::observe(const Program& program, const Neighbours& neighbours, const BuildMode& mode, Watch watch) {
  return std::move(observe_whole(neighbours.around(program), neighbours.position, 1, mode, watch).front());
}

}  // namespace warpdiff
