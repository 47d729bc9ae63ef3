#include "runner/harness/harness.h"

#include <algorithm>

#include "corpus/stopwatch.h"
#include "generator/emit/emit.h"
#include "generator/emit/module_budget.h"
#include "generator/launch/contents.h"
#include "runner/compile/opcodes.h"
#include "runner/features/module_features.h"
#include "runner/harness/device_runtime.h"
#include "runner/harness/run_on_cards.h"

namespace warpdiff {
namespace {

bool fit_one_module(std::span<const Program* const> programs) {
  ModuleBudget budget;
  return std::ranges::all_of(programs, [&](const Program* program) { return budget.try_add(*program); });
}

bool spoils_module(const Observation& observation) {
  const Verdict verdict = observation.outcome.verdict;
  return fails_to_compile(verdict) || verdict == Verdict::kLoadFailure || observation.refusal == Refusal::kSkipped;
}

// The compiler has accepted the source, and a valid program needs nothing but the device runtime.
bool is_linkers_error(const CompileResult& result) {
  return result.stage == "linker" && result.status != CompileResult::kCrashed &&
         result.log.find("too much") == std::string::npos;
}

std::vector<Observation> all_invalid(size_t count, const std::string& why) {
  return {count, {.outcome = {Verdict::kInvalid, why}}};
}

void count_code(const CompileResult& compiled, const BuildMode& mode, const Watch& watch) {
  const std::vector<PtxInstruction> instructions = ptx_instructions(compiled.ptx);
  if (watch.ptx_instructions != nullptr) *watch.ptx_instructions += instructions.size();
  if (mode.only_compiles()) return;
  watch.tally->ptx_opcodes.merge(ptx_opcodes(instructions));
  watch.tally->sass_opcodes.merge(sass_opcodes(compiled.cubin));
}

Verdict verdict_of(CompileResult::Status status) {
  switch (status) {
    case CompileResult::kCompiled: return Verdict::kCompiled;
    case CompileResult::kRejected:
    case CompileResult::kInternalError: return Verdict::kCompilerError;
    case CompileResult::kCrashed: return Verdict::kCompilerCrash;
    case CompileResult::kSkipped: return Verdict::kInvalid;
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

const Observation& Observation::worst(Digest expected) const {
  const auto is_wrong = [&](const Observation& launch) {
    return launch.outcome.verdict != Verdict::kAgree || launch.digest != expected;
  };
  const auto wrong = std::ranges::find_if(relaunches, is_wrong);
  return is_wrong(*this) || wrong == relaunches.end() ? *this : *wrong;
}

Outcome Observation::against(Digest expected) const {
  const Observation& launch = worst(expected);
  return launch.outcome.verdict == Verdict::kAgree && launch.digest != expected ? Outcome{Verdict::kMismatch}
                                                                                : launch.outcome;
}

Observation observation_of(const CompileResult& result) {
  Observation seen = {.outcome = {verdict_of(result.status), result.signature}, .log = result.log};
  if (result.status == CompileResult::kRejected) seen.refusal = Refusal::kRejected;
  if (result.status == CompileResult::kSkipped) seen.refusal = Refusal::kSkipped;
  return seen;
}

Observation observation_of(RunResult result) {
  return {.outcome = {verdict_of(result.status), std::move(result.error)},
          .digest = result.digest,
          .outputs = std::move(result.outputs)};
}

std::vector<ModuleMembers> modules_of(std::span<const Program* const> programs) {
  std::map<Linkage, size_t> places;
  std::vector<ModuleMembers> modules;
  for (size_t index = 0; index < programs.size(); ++index) {
    const auto [place, is_new] = places.try_emplace(linkage_of(*programs[index]), modules.size());
    ModuleMembers& module = is_new ? modules.emplace_back() : modules[place->second];
    module.programs.push_back(programs[index]);
    module.indices.push_back(index);
  }
  return modules;
}

CompileRequest request_for(std::span<const Program* const> programs) {
  return {.source = emit_module(programs), .linkage = linkage_of(programs), .is_generated = true};
}

CompileRequest Harness::request_in(const BuildMode& mode, std::span<const Program* const> programs,
                                   bool want_ptx) const {
  CompileRequest request = request_for(programs);
  request.mode = &mode;
  request.want_ptx = want_ptx;
  request.timeout = testbed_.compile_timeout + std::chrono::seconds(programs.size());
  return request;
}

CompileResult Harness::compile(std::span<const Program* const> programs, const BuildMode& mode, bool want_ptx) {
  return compile(request_in(mode, programs, want_ptx));
}

CompileResult Harness::compile(const CompileRequest& request) {
  CompileResult result = compiler_.compile(request);
  if (result.status == CompileResult::kRejected && is_linkers_error(result))
    result.status = CompileResult::kInternalError;
  return result;
}

CompileResult Harness::compile_unless_recent(const CompileRequest& request) {
  constexpr size_t kMostRecent = 6;
  for (const auto& [earlier, result] : recent_) {
    if (earlier.mode == request.mode && earlier.want_ptx == request.want_ptx && earlier.linkage == request.linkage &&
        earlier.source == request.source)
      return result;
  }
  CompileResult result = compile(request);
  if (result.status == CompileResult::kCompiled) recent_.emplace_front(request, result);
  if (recent_.size() > kMostRecent) recent_.pop_back();
  return result;
}

const std::string& Harness::child_launch_trouble(const BuildMode& mode, bool execute) {
  // Empty while the test itself runs.
  const auto [known, is_new] = child_launch_troubles_.try_emplace({&mode, execute});
  if (!is_new) return known->second;
  const Outcome outcome = observe(simplest_child_launch(), {}, mode, {.execute = execute}).outcome;
  if (!is_pass(outcome.verdict)) known->second = "even the simplest child launch fails here: " + outcome.signature;
  return known->second;
}

std::vector<Observation> Harness::observe_whole(std::span<const Program* const> programs, size_t first, size_t count,
                                                const BuildMode& mode, const Watch& watch) {
  const bool has_children = linkage_of(programs).has_children;
  if (const auto why = has_children ? why_no_child_launches(testbed_.toolkit) : std::nullopt)
    return all_invalid(count, *why);
  const bool is_ptx_free = !mode.is_hunted() || !(mode.uses(Tool::kLinker) || mode.uses(Tool::kNvcc));
  const CompileRequest request = request_in(mode, programs, watch.features || (watch.tally != nullptr && is_ptx_free));
  const Stopwatch compiling;
  // If it is not to be run, the compile itself is the test.
  const bool is_only_for_running = watch.execute && testbed_.executor && watch.tally == nullptr && programs.size() == 1;
  const CompileResult compiled = is_only_for_running ? compile_unless_recent(request) : compile(request);
  if (watch.tally != nullptr) watch.tally->phase_microseconds["NVRTC"] += compiling.microseconds();
  if (has_children && is_linkers_error(compiled) && !child_launch_trouble(mode, false).empty()) {
    return all_invalid(count, child_launch_trouble(mode, false));
  }
  if (compiled.status == CompileResult::kCompiled && watch.tally != nullptr) {
    count_code(compiled, mode, watch);
    if (testbed_.on_batch_compiled) testbed_.on_batch_compiled(request);
  }
  const auto with_features = [&](std::vector<Observation> observations) {
    if (!watch.features || compiled.status != CompileResult::kCompiled) return observations;
    std::vector<CompilerFeatures> features = module_features(programs, compiled, watch.feature_names);
    for (size_t index = 0; index < count; ++index) observations[index].features = std::move(features[first + index]);
    return observations;
  };
  if (compiled.status != CompileResult::kCompiled || !watch.execute || !testbed_.executor || mode.only_compiles()) {
    return with_features({count, observation_of(compiled)});
  }
  LaunchCache own;
  LaunchCache& cache = watch.launches != nullptr ? *watch.launches : own;
  std::vector<Launch> launches;
  for (size_t position = first; position < first + count; ++position) {
    const auto [cached, is_new] = cache.try_emplace({programs[position], position, programs.size()});
    if (is_new) cached->second = launch_of(*programs[position], {position, programs.size()});
    launches.push_back(cached->second);
  }
  const Stopwatch waiting;
  std::vector<Observation> observations =
      run_on_cards(testbed_, compiled.cubin, programs.subspan(first, count), launches, watch);
  if (watch.tally != nullptr) watch.tally->core_milliseconds["waiting for the GPU"] += waiting.milliseconds();
  const bool any_fails = std::ranges::any_of(observations, [](const auto& one) { return is_bug(one.outcome.verdict); });
  if (has_children && any_fails && !child_launch_trouble(mode, true).empty()) {
    return all_invalid(count, child_launch_trouble(mode, true));
  }
  return with_features(std::move(observations));
}

struct Harness::Tracing {
  Stopwatch spent;
  std::set<Outcome> traced;
};

std::vector<Observation> Harness::observe(std::span<const Program* const> programs, const BuildMode& mode,
                                          const Watch& watch) {
  std::vector<Observation> observations(programs.size());
  for (const ModuleMembers& module : modules_of(programs)) {
    auto index = module.indices.begin();
    Tracing tracing;
    for (Observation& seen : observe_module(module.programs, mode, watch, tracing))
      observations[*index++] = std::move(seen);
  }
  return observations;
}

std::vector<Observation> Harness::observe_module(std::span<const Program* const> programs, const BuildMode& mode,
                                                 const Watch& watch, Tracing& tracing) {
  const size_t half = programs.size() / 2;
  const auto observe_halves = [&] {
    if (watch.should_stop && watch.should_stop()) throw OutOfTime();
    std::vector<Observation> parts = observe_module(programs.first(half), mode, watch, tracing);
    std::ranges::move(observe_module(programs.subspan(half), mode, watch, tracing), std::back_inserter(parts));
    return parts;
  };
  if (!fit_one_module(programs)) return observe_halves();
  std::vector<Observation> whole = observe_whole(programs, 0, programs.size(), mode, watch);
  const auto spoiled = std::ranges::find_if(whole, spoils_module);
  if (spoiled == whole.end()) return whole;
  if (programs.size() == 1) {
    tracing.traced.insert(spoiled->outcome);
    return whole;
  }
  if (watch.tracing_seconds && tracing.spent.seconds() >= *watch.tracing_seconds &&
      tracing.traced.contains(spoiled->outcome)) {
    return {programs.size(),
            {.outcome = {Verdict::kInvalid, "too many of their module fail alike"}, .refusal = Refusal::kSkipped}};
  }

  std::vector<Observation> parts = observe_halves();
  const bool is_traced = std::ranges::any_of(parts, [](const Observation& part) {  //
    return spoils_module(part) || part.module_failure;
  });
  // A module may fairly exceed a limit, or take too long, where its parts do not.
  if (!is_traced && spoiled->refusal == Refusal::kNone && spoiled->outcome.verdict != Verdict::kCompilerTimeout) {
    ModuleFailure failure = {spoiled->outcome};
    for (const Program* neighbour : programs.subspan(1)) failure.neighbours.programs.push_back(*neighbour);
    parts.front().module_failure = std::move(failure);
  }
  return parts;
}

Observation Harness::observe(const Program& program, const Neighbours& neighbours, const BuildMode& mode,
                             const Watch& watch) {
  return std::move(observe_whole(neighbours.around(program), neighbours.position, 1, mode, watch).front());
}

}  // namespace warpdiff
