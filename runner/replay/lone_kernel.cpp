#include "runner/replay/lone_kernel.h"

#include <fmt/format.h>

#include <algorithm>

#include "reports/shell.h"
#include "runner/compile/cubin.h"
#include "runner/device/launch_apart.h"
#include "runner/replay/complete_call.h"
#include "runner/replay/sanitizer.h"

namespace warpdiff {
namespace {

constexpr size_t kMostElementsShown = 4;
// A user's kernel, built with -G, may do real work.
constexpr std::chrono::seconds kLaunchTimeout(5);

KernelSignature signature_in(const CompileResult& compiled, const CubinKernel& kernel) {
  if (auto signature = signature_of(parse_ptx(compiled.ptx), kernel.symbol)) return std::move(*signature);
  KernelSignature signature;
  for (const size_t size : kernel.parameter_sizes)
    signature.slots.push_back({signature.slots.size(), 0, size, ParameterSlot::Use::kValue, "u8"});
  return signature;
}

std::string shell_line(std::vector<std::string> words) {
  std::ranges::transform(words, words.begin(), shell_word);
  return fmt::to_string(fmt::join(words, " "));
}

std::string completed_command(std::vector<std::string> words, const LaunchFlags& given, const MissingValues& missing) {
  // One --arg on the command line replaces all those of a launch comment.
  LaunchFlags added = {.grid = given.grid.empty() ? "1" : "",
                       .arguments = given.folder.empty() ? decltype(words)() : given.arguments};
  added.arguments.insert(added.arguments.end(), missing.example.begin(), missing.example.end());
  const std::vector<std::string> more = added.words();
  words.insert(std::ranges::find(words, "--"), more.begin(), more.end());
  return shell_line(std::move(words));
}

}  // namespace

LoneKernel::LoneKernel(std::unique_ptr<FileBuilds> builds, LaunchFlags launch, const FileFlags& flags, Harness& harness)
    : FileSubject(flags.time_limit.value_or(kLaunchTimeout)),
      harness_(&harness),
      builds_(std::move(builds)),
      launch_(std::move(launch)),
      command_line_(flags.command_line) {
  parse_kernel_call(launch_.grid, launch_.block, launch_.arguments, launch_.folder);
}

std::string LoneKernel::symbol_in(const Build& build) {
  const CompileResult& compiled = code(build);
  return choose_kernel(compiled.cubin, compiled.lowered_names.empty() ? launch_.kernel : compiled.lowered_names.front())
      .symbol;
}

const KernelCall& LoneKernel::settle_call(const Build& build) {
  if (call_) return *call_;
  symbol_ = symbol_in(build);
  try {
    call_ =
        complete_call(launch_, signature_in(code(build), choose_kernel(code(build).cubin, symbol_)), testbed().arch);
  } catch (const MissingValues& missing) {
    throw InputError(fmt::format("{}. Put the right numbers into this:\n{}", missing.what(),
                                 completed_command(command_line_, launch_, missing)));
  }
  LaunchFlags settled = flags_of(*call_, launch_.kernel);
  if (settled.dynamic_shared_bytes == 0) settled.dynamic_shared_bytes.reset();
  const bool was_complete = !launch_.grid.empty() && !launch_.block.empty() &&
                            launch_.arguments.size() == settled.arguments.size() &&
                            (launch_.dynamic_shared_bytes || !settled.dynamic_shared_bytes);
  if (!was_complete) launch_note_ = fmt::format("Launched with {}\n", shell_line(settled.words()));
  if (std::ranges::none_of(call_->arguments, &ArgumentSpec::is_compared))
    launch_note_ += "The kernel writes to no buffer, so only a fault or a hang can show.\n";
  settled.dynamic_shared_bytes = call_->dynamic_shared_bytes;
  launch_ = std::move(settled);
  launches_ = launches_of(*call_, symbol_);
  return *call_;
}

const std::vector<Launch>& LoneKernel::launches_for(const Build& build) {
  // The symbol of a static kernel differs between builds.
  const std::string symbol = symbol_in(build);
  if (testbed().executor) settle_call(build);
  for (Launch& launch : launches_) launch.kernel = symbol;
  return launches_;
}

FileRun LoneKernel::run(const Build& build) {
  FileRun run = run_of(build, code(build));
  if (run.verdict() != Verdict::kCompiled) return run;
  const auto start = std::chrono::steady_clock::now();
  // One at a time, so that each starts from a freshly loaded module and a hang is suffered only once.
  for (const Launch& launch : launches_for(build)) {
    const RunOptions options = {.want_outputs = true, .timeout = time_limit};
    Observation seen =
        observation_of(std::move(testbed().executor->run(code(build).cubin, {&launch, 1}, options).front()));
    run.outcome = seen.outcome;
    if (run.verdict() == Verdict::kInvalid)
      throw InputError(fmt::format("the launch is refused: {}\n{}", run.outcome.signature, launch_note_));
    if (run.verdict() != Verdict::kAgree) break;
    run.outputs.push_back(std::move(seen.outputs));
  }
  run.duration = std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);
  return run;
}

void LoneKernel::start_afresh() {
  fresh_harness_ = std::make_unique<Harness>(testbed().fresh());
  harness_ = fresh_harness_.get();
  builds_->forget_failures();
}

std::optional<Difference> LoneKernel::difference(const FileRun& first, std::string_view first_name,
                                                 const FileRun& second, std::string_view second_name) const {
  for (size_t set = 0; set < first.outputs.size(); ++set) {
    const auto differing = differing_elements(call_.value(), first.outputs[set], second.outputs[set]);
    if (differing.empty()) continue;
    std::string text;
    for (const ElementDifference& one : std::span(differing).first(std::min(kMostElementsShown, differing.size()))) {
      const ElementType type = call_->arguments[one.argument].type;
      text += fmt::format("argument {} element {}: {} {}, {} {}\n", one.argument + 1, one.index, first_name,
                          type.describe(one.first), second_name, type.describe(one.second));
    }
    return Difference{text + fmt::format("{} elements differ in input set {}\n", differing.size(), set + 1)};
  }
  return std::nullopt;
}

Command LoneKernel::command_for(const Build& build) {
  return {command_to_launch(code(build).cubin, launches_for(build), scratch_.emplace().path() / "launches"),
          {only_gpu(testbed().gpu.value())}};
}

}  // namespace warpdiff
