#include "runner/replay/replay_kernel_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/triage/naming.h"
#include "generator/input_error.h"
#include "reports/differences.h"
#include "runner/compile/cubin.h"
#include "runner/compile/kernel_file.h"
#include "runner/device/kernel_arguments.h"
#include "runner/lab/explain.h"
#include "runner/replay/launch_comment.h"

namespace warpdiff {
namespace {

constexpr size_t kMostShown = 4;
// A user's kernel, built with -G, may do real work.
constexpr std::chrono::seconds kLaunchTimeout(5);
constexpr std::string_view kCaution =
    "No interpreter has checked this file: a race or other undefined behaviour in it could also explain this.\n";

struct Run {
  Observation observation;  // Of the compile, or of the first launch that failed.
  Bytes cubin;
  std::vector<Outputs> outputs = {};  // For each input set.

  [[nodiscard]] Verdict verdict() const { return observation.outcome.verdict; }
};

class KernelFile {
 public:
  KernelFile(const std::filesystem::path& file, const LaunchFlags& flags, const Toolkit& toolkit)
      : request_(read_kernel_file(file, toolkit)) {
    const LaunchFlags written = read_launch_comment(request_.source).value_or(LaunchFlags{});
    kernel_ = flags.kernel.empty() ? written.kernel : flags.kernel;
    call_ = parse_kernel_call(flags.grid.empty() ? written.grid : flags.grid,
                              flags.block.empty() ? written.block : flags.block,
                              flags.arguments.empty() ? written.arguments : flags.arguments);
    call_.dynamic_shared_bytes = flags.dynamic_shared_bytes.value_or(written.dynamic_shared_bytes.value_or(0));
  }

  Run compile(const BuildMode& mode, Lab& lab) {
    request_.mode = &mode;
    CompileResult compiled = lab.compiler().compile(request_);
    return {observation_of(compiled), std::move(compiled.cubin)};
  }

  // Launches what has compiled, if there is a GPU.
  void execute(Run& run, Lab& lab) const {
    if (run.verdict() != Verdict::kCompiled) return;
    const CubinKernel kernel = choose_kernel(run.cubin, kernel_);
    if (!lab.rig().executor) return;
    check_call(call_, kernel.parameter_sizes);
    // One at a time, so that each starts from a freshly loaded module and a hang is suffered only once.
    for (const Launch& launch : launches_of(call_, kernel.symbol)) {
      const RunOptions options = {.want_outputs = true, .timeout = kLaunchTimeout};
      run.observation = observation_of(std::move(lab.rig().executor->run(run.cubin, {&launch, 1}, options).front()));
      if (run.verdict() == Verdict::kInvalid)
        throw InputError("the launch is refused: " + run.observation.outcome.signature);
      if (run.verdict() != Verdict::kAgree) break;
      run.outputs.push_back(std::move(run.observation.outputs));
    }
  }

  Run run(const BuildMode& mode, Lab& lab, bool should_execute) {
    Run run = compile(mode, lab);
    if (should_execute) execute(run, lab);
    return run;
  }

  [[nodiscard]] Outcome compare(const Run& run, const Run& reference) const {
    if (run.verdict() != Verdict::kAgree || reference.verdict() != Verdict::kAgree) return run.observation.outcome;
    return {first_differing_set(run, reference) ? Verdict::kMismatch : Verdict::kAgree};
  }

  [[nodiscard]] bool repeats(const Run& run, const Run& again) const {
    return run.observation.outcome == again.observation.outcome && compare(again, run).verdict != Verdict::kMismatch;
  }

  [[nodiscard]] std::string differences(const Run& reference, std::string_view reference_build, const Run& run,
                                        std::string_view build) const {
    const size_t set = first_differing_set(run, reference).value_or(0);
    const auto differing = differing_elements(call_, reference.outputs[set], run.outputs[set]);
    std::string text;
    for (const ElementDifference& one : std::span(differing).first(std::min(kMostShown, differing.size()))) {
      text += fmt::format("argument {} element {}: {} {}, {} {}\n", one.argument + 1, one.index, reference_build,
                          describe_value(one.type, one.first), build, describe_value(one.type, one.second));
    }
    return text + fmt::format("{} elements differ in input set {}\n", differing.size(), set + 1);
  }

  [[nodiscard]] const CompileRequest& request() const { return request_; }

 private:
  [[nodiscard]] std::optional<size_t> first_differing_set(const Run& run, const Run& reference) const {
    for (size_t set = 0; set < run.outputs.size(); ++set) {
      if (!differing_elements(call_, reference.outputs[set], run.outputs[set]).empty()) return set;
    }
    return std::nullopt;
  }

  CompileRequest request_;
  std::string kernel_;
  KernelCall call_;
};

// What is wrong with the file itself, if no build can make anything of it.
std::optional<std::string> own_fault(const std::vector<Run>& runs) {
  if (std::ranges::all_of(runs, [](const Run& run) { return run.observation.is_rejected; })) {
    return runs.front().observation.log;
  }
  for (const Verdict verdict : {Verdict::kFault, Verdict::kHang}) {
    if (std::ranges::all_of(runs, [&](const Run& run) { return run.verdict() == verdict; })) {
      return fmt::format("every build ends in a {}, so check the kernel and its --grid, --block and --arg\n{}",
                         name_of(verdict), runs.front().observation.outcome.signature);
    }
  }
  return std::nullopt;
}

}  // namespace

Replay replay_kernel_file(const std::filesystem::path& file, const LaunchFlags& flags, Lab& lab) {
  KernelFile kernel(file, flags, lab.rig().toolkit);
  std::vector<const BuildMode*> builds = lab.rig().builds;
  if (builds.size() == 1 && builds.front()->name != "G") builds.insert(builds.begin(), &mode_named("G"));
  std::vector<Run> runs;
  runs.reserve(builds.size());
  for (const BuildMode* mode : builds) runs.push_back(kernel.compile(*mode, lab));
  // A compiler's crash is a finding whichever kernel is meant and however it is launched.
  const bool execute = std::ranges::none_of(runs, fails_to_compile, &Run::verdict);
  for (Run& run : runs) {
    if (execute) kernel.execute(run, lab);
  }
  if (const auto fault = own_fault(runs)) return without_bug(Verdict::kInvalid, *fault);

  const Run& reference = runs.front();
  size_t blamed = runs.size() - 1;
  while (blamed > 0 && is_pass(kernel.compare(runs[blamed], reference).verdict)) --blamed;
  const Failure failure = {kernel.compare(runs[blamed], reference), std::string(builds[blamed]->name)};
  const Verdict verdict = failure.outcome.verdict;
  if (!is_bug(verdict)) return without_bug(verdict);

  Lab fresh(lab.rig().fresh());
  for (const size_t index : {blamed, size_t{0}}) {
    if (kernel.repeats(runs[index], kernel.run(*builds[index], fresh, execute))) continue;
    return without_bug(
        Verdict::kFlaky,
        fmt::format("build {} gives one result{} and then another{}, which suggests a race or a bad card",
                    builds[index]->name, lab.rig().on_gpu(verdict), fresh.rig().on_gpu(verdict)));
  }
  Replay result = {failure};
  result.explanation = explain(failure, lab.compiler(), kernel.request(), [&](const BuildMode& mode) {
    return kernel.compare(kernel.run(mode, lab, execute), reference).verdict;
  });
  result.title = fmt::format("{} in {}", headline(result.explanation.stage, failure.outcome), failure.build);
  if (verdict == Verdict::kMismatch) {
    result.details = kernel.differences(reference, builds.front()->name, runs[blamed], failure.build);
  }
  result.details += fails_to_compile(verdict) ? runs[blamed].observation.log : kCaution;
  return result;
}

}  // namespace warpdiff
