#include "runner/replay/lone_kernel.h"

#include <fmt/format.h>

#include <algorithm>

#include "generator/input_error.h"
#include "reports/differences.h"
#include "runner/compile/cubin.h"
#include "runner/compile/kernel_file.h"
#include "runner/device/launch_apart.h"
#include "runner/harness/device_runtime.h"
#include "runner/harness/explain.h"
#include "runner/machine_error.h"
#include "runner/replay/sanitizer.h"

namespace warpdiff {
namespace {

constexpr size_t kMostShown = 4;
// A user's kernel, built with -G, may do real work.
constexpr std::chrono::seconds kLaunchTimeout(5);

}  // namespace

LoneKernel::LoneKernel(const std::filesystem::path& file, const LaunchFlags& launch, const FileFlags& flags,
                       FileKind kind, Harness& harness)
    : harness_(&harness),
      request_(
          read_kernel_file(file, harness.testbed().toolkit, flags_for_nvrtc(parse_user_flags(flags.compiler_flags)))),
      kernel_(launch.kernel),
      call_(parse_kernel_call(launch.grid, launch.block, launch.arguments)),
      time_limit_(flags.time_limit.value_or(kLaunchTimeout)) {
  call_.dynamic_shared_bytes = launch.dynamic_shared_bytes.value_or(0);
  request_.linkage = linkage_from(parse_user_flags(flags.compiler_flags));
  // A file without host code seldom instantiates its templates.
  if (kernel_.ends_with('>')) request_.name_expressions = {kernel_};
  if (kind == FileKind::kNvccKernel)
    by_nvcc_ = std::make_unique<NvccBuilds>(file, flags, harness.testbed(), &Nvcc::build_cubin);
}

CompileRequest LoneKernel::request_for(const Build& build) const {
  CompileRequest request = request_;
  request.mode = build.mode;
  if (build.fuses) request.extra_flags.emplace_back("--fmad=true");
  return request;
}

const CompileResult& LoneKernel::result(const Build& build) {
  if (by_nvcc_) return by_nvcc_->result(build);
  if (by_nvrtc_.contains(build.label())) return by_nvrtc_.at(build.label());
  if (const auto why = why_no_child_launches(testbed().toolkit); why && request_.linkage.has_children) {
    return by_nvrtc_[build.label()] = {.status = CompileResult::kRejected, .log = *why};
  }
  try {
    return by_nvrtc_[build.label()] = harness_->compiler().compile(request_for(build));
  } catch (const MachineError& error) {
    // One of the user's flags, which nvcc may yet take.
    const std::string_view message = error.what();
    if (message.find("NVRTC_ERROR_INVALID_OPTION") == std::string_view::npos) throw;
    return by_nvrtc_[build.label()] = {.status = CompileResult::kRejected, .log = std::string(message)};
  }
}

std::vector<FileRun> LoneKernel::compile(std::span<const Build> builds) {
  if (by_nvcc_) return by_nvcc_->compile(builds);
  std::vector<FileRun> runs;
  for (const Build& build : builds) runs.push_back(run_of(build, result(build)));
  return runs;
}

std::vector<Launch> LoneKernel::launches_for(const CompileResult& compiled) {
  const CubinKernel kernel =
      choose_kernel(compiled.cubin, compiled.lowered_names.empty() ? kernel_ : compiled.lowered_names.front());
  if (!harness_->testbed().executor) return {};
  check_call(call_, kernel.parameter_sizes);
  return launches_of(call_, kernel.symbol);
}

FileRun LoneKernel::run(const Build& build) {
  const CompileResult& compiled = result(build);
  FileRun run = run_of(build, compiled);
  if (run.verdict() != Verdict::kCompiled) return run;
  // One at a time, so that each starts from a freshly loaded module and a hang is suffered only once.
  for (const Launch& launch : launches_for(compiled)) {
    const RunOptions options = {.want_outputs = true, .timeout = time_limit_};
    Observation seen =
        observation_of(std::move(harness_->testbed().executor->run(compiled.cubin, {&launch, 1}, options).front()));
    run.outcome = seen.outcome;
    if (run.verdict() == Verdict::kInvalid) throw InputError("the launch is refused: " + run.outcome.signature);
    if (run.verdict() != Verdict::kAgree) break;
    run.outputs.push_back(std::move(seen.outputs));
  }
  return run;
}

void LoneKernel::start_afresh() {
  fresh_harness_ = std::make_unique<Harness>(harness_->testbed().fresh());
  harness_ = fresh_harness_.get();
  by_nvrtc_.clear();
  if (by_nvcc_) by_nvcc_->forget_failures();
}

std::optional<Difference> LoneKernel::difference(const FileRun& first, std::string_view first_name,
                                                 const FileRun& second, std::string_view second_name) const {
  for (size_t set = 0; set < first.outputs.size(); ++set) {
    const auto differing = differing_elements(call_, first.outputs[set], second.outputs[set]);
    if (differing.empty()) continue;
    std::string text;
    for (const ElementDifference& one : std::span(differing).first(std::min(kMostShown, differing.size()))) {
      text += fmt::format("argument {} element {}: {} {}, {} {}\n", one.argument + 1, one.index, first_name,
                          describe_value(one.type, one.first), second_name, describe_value(one.type, one.second));
    }
    return Difference{text + fmt::format("{} elements differ in input set {}\n", differing.size(), set + 1)};
  }
  return std::nullopt;
}

Command LoneKernel::command_for(const Build& build) {
  const CompileResult& compiled = result(build);
  return {command_to_launch(compiled.cubin, launches_for(compiled), scratch_.emplace().path() / "launches"),
          {only_gpu(*harness_->testbed().gpu)}};
}

Explanation LoneKernel::explain(const Failure& failure, const Build& build,
                                const std::function<Verdict(const BuildMode&)>& verdict_in) {
  if (by_nvcc_) return by_nvcc_->explain(failure, build, verdict_in);
  return warpdiff::explain(failure, *harness_, request_for(build), verdict_in);
}

}  // namespace warpdiff
