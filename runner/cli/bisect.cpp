#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "corpus/store/json_forms.h"
#include "reports/history.h"
#include "runner/cli/each_target.h"
#include "runner/cli/setup.h"
#include "runner/machine_error.h"
#include "runner/replay/user_file.h"

namespace warpdiff {
namespace {

// A toolkit that cannot be used does not keep the others from being tried.
Replay replay_on(const Toolkit& toolkit, const Testbed& hardware, const ReplayTarget& target, const LaunchFlags& launch,
                 const FileFlags& file_flags, bool& blames_machine) {
  try {
    if (toolkit.nvrtc.empty() && std::holds_alternative<ProgramTarget>(target))
      throw InputError("ptxas takes only PTX files");
    Harness harness(equip(hardware, toolkit));
    return replay(target, launch, harness, file_flags);
  } catch (const InputError& error) {
    return without_bug(Verdict::kInvalid, error.what());
  } catch (const MachineError& error) {
    blames_machine = true;
    return without_bug(Verdict::kInvalid, error.what());
  }
}

// A file must be the same thing throughout: a toolkit without nvcc is not good because it skipped the file's main.
std::optional<FileKind> common_kind(const std::filesystem::path& file, const LaunchFlags& launch,
                                    const FileFlags& flags, const std::vector<Toolkit>& toolkits, Testbed testbed) {
  const auto has_nvcc = [&](const Toolkit& toolkit) { return toolkit.supports(testbed.arch) && toolkit.tool("nvcc"); };
  const auto newest = std::ranges::find_if(toolkits.rbegin(), toolkits.rend(), has_nvcc);
  if (newest == toolkits.rend()) return std::nullopt;
  testbed.toolkit = *newest;
  try {
    Harness harness(testbed);
    return open_user_file(file, launch, flags, harness).file.kind;
  } catch (const std::runtime_error&) {
    return std::nullopt;  // Each toolkit will give its own reason.
  }
}

// What kind of failure is being traced: the finding's, or else any that shows without being a refusal to build.
std::optional<Verdict> failure_traced(const ReplayTarget& target, const std::vector<Replay>& replays) {
  if (const auto* program = std::get_if<ProgramTarget>(&target); program != nullptr && program->finding) {
    return program->finding->failure.outcome.verdict;
  }
  std::optional<Verdict> traced;
  for (const Replay& replay : replays) {
    const Verdict verdict = replay.failure.outcome.verdict;
    if (is_bug(verdict) && (!traced || fails_to_compile(*traced))) traced = verdict;
  }
  return traced;
}

ExitStatus bisect(const std::string& word, const std::vector<Toolkit>& toolkits, const Testbed& hardware,
                  const Flags& flags) {
  // A seed must mean one program throughout, so it is made once, as `gen` would make it.
  Target made_for = kDefaultTarget;
  made_for.arch = hardware.arch.number;
  const ReplayTarget target =
      load_target(word, generation_options(flags.profile, flags.features, made_for, flags.size));

  FileFlags file_flags = file_flags_from(flags);
  if (const auto* cuda = std::get_if<FileTarget>(&target); cuda != nullptr && !file_flags.kind) {
    file_flags.kind = common_kind(cuda->file, flags.launch, file_flags, toolkits, hardware);
  }

  std::vector<Replay> replays;
  replays.reserve(toolkits.size());
  bool blames_machine = false;
  for (const Toolkit& toolkit : toolkits)
    replays.push_back(replay_on(toolkit, hardware, target, flags.launch, file_flags, blames_machine));
  const std::optional<Verdict> traced = failure_traced(target, replays);

  std::vector<ToolkitResult> history;
  for (const Replay& replay : replays) {
    const Toolkit& toolkit = toolkits[history.size()];
    const Verdict verdict = replay.failure.outcome.verdict;
    const ToolkitResult& row =
        history.emplace_back(ToolkitResult{toolkit.name(), replay.standing.value_or(standing_of(verdict, traced))});
    const std::string_view standing = kBisectResults[static_cast<size_t>(row.standing)];
    std::cout << (flags.json
                      ? json_line({{"target", word},
                                   {"toolkit", row.toolkit},
                                   {"verdict", verdict},
                                   {"result", standing},
                                   {"title", replay.title},
                                   {"executed",
                                    hardware.gpu && verdict != Verdict::kInvalid && verdict != Verdict::kCompiled},
                                   {"path", toolkit.path().string()}})
                      : fmt::format("{:<6} {:<12} {}: {}\n", row.toolkit, standing, name_of(verdict), replay.title));
  }
  (flags.json ? std::cerr : std::cout) << describe_history(history);

  const auto any_is = [&](Standing standing) {
    return std::ranges::count(history, standing, &ToolkitResult::standing) > 0;
  };
  if (any_is(Standing::kPresent)) return kFinding;
  if (any_is(Standing::kFixed)) return kNoFinding;
  // All that was asked for has been done.
  const auto has_compiled = [](const Replay& replay) { return replay.failure.outcome.verdict == Verdict::kCompiled; };
  if (flags.compile_only && !traced && std::ranges::any_of(replays, has_compiled)) return kNoFinding;
  const auto is_invalid = [](const Replay& replay) { return replay.failure.outcome.verdict == Verdict::kInvalid; };
  return std::ranges::all_of(replays, is_invalid) && !blames_machine ? kBadInput : kMachineCannot;
}

}  // namespace

ExitStatus bisect_command(const Flags& flags) {
  std::vector<Toolkit> toolkits = flags.toolkits.empty() ? find_toolkits() : std::vector<Toolkit>();
  for (const std::string& path : flags.toolkits) toolkits.push_back(open_toolkit_or_ptxas(path));
  if (toolkits.empty()) toolkits.push_back(default_toolkit());
  std::ranges::stable_sort(toolkits, {}, &Toolkit::version);
  const Testbed hardware = hardware_from(flags).front();
  const std::vector<std::string> targets = expand_targets(flags.targets);
  if (targets == flags.targets && targets.size() == 1) return bisect(targets.front(), toolkits, hardware, flags);

  if (targets.empty()) warn("the campaign has no findings");
  ExitStatus status = kNoFinding;
  for (const std::string& target : targets) {
    (flags.json ? std::cerr : std::cout) << target << ":\n";
    try {
      status = std::max(status, bisect(target, toolkits, hardware, flags));
    } catch (const InputError& error) {
      warn(error.what());
      status = std::max(status, kBadInput);
    }
  }
  return status;
}

}  // namespace warpdiff
