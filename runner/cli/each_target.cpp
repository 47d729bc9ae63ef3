#include "runner/cli/each_target.h"

#include <fmt/format.h>

#include <iostream>

#include "corpus/store/record_json.h"
#include "reports/bug_report.h"
#include "reports/shell.h"
#include "runner/campaign/job_pool.h"
#include "runner/cli/setup.h"
#include "runner/compile/user_flags.h"
#include "runner/machine_error.h"

namespace warpdiff {
namespace {

void print_json(const std::string& target, const TargetResult& result, bool executed) {
  const Replay& replay = result.replay;
  nlohmann::json record = replay.failure;
  record.update({{"target", target},
                 {"title", replay.title},
                 {"executed", executed},
                 {"stage", replay.explanation.stage},
                 {"builds", replay.explanation.builds},
                 {"details", replay.details},
                 {"folders", result.folders}});
  record["rate"] = replay.rate;
  record["source_line"] = replay.source_line.empty() ? nlohmann::json() : nlohmann::json(replay.source_line);
  record["known_as"] = replay.known_bug ? nlohmann::json(replay.known_bug->id) : nlohmann::json();
  if (replay.known_bug)
    record.update({{"workaround", replay.known_bug->workaround}, {"fixed_in", replay.known_bug->fixed_in}});
  if (replay.standing)
    record.update({{"standing", name_of(*replay.standing)},
                   {"status", name_of(replay.status.kind)},
                   {"note", replay.status.note}});
  std::cout << json_line(record) << std::flush;
}

void print_text(const std::string& target, const TargetResult& result) {
  const Replay& replay = result.replay;
  std::string text =
      fmt::format("{}: {}: {}\n{}", target, name_of(replay.failure.outcome.verdict), replay.title, replay.details);
  if (!text.ends_with('\n')) text += '\n';
  if (!replay.explanation.builds.empty()) text += describe_builds(replay.explanation) + "\n";
  if (replay.standing && (replay.standing != Standing::kPresent || !is_bug(replay.failure.outcome.verdict))) {
    const char* fixed =
        replay.failure.outcome.verdict == Verdict::kCompiled ? "every case compiles here" : "every case is right here";
    text += fmt::format("this finding's bug: {}\n",
                        replay.standing == Standing::kFixed ? fixed : name_of(*replay.standing));
  }
  if (replay.status != Mark()) text += on_one_line("status: " + describe(replay.status)) + '\n';
  for (const std::string& folder : result.folders) text += fmt::format("see {}\n", folder);
  std::cout << text << std::flush;
}

ExitStatus print_result(const std::string& target, const TargetResult& result, const Flags& flags, bool executed) {
  const Replay& replay = result.replay;
  const Verdict verdict = replay.failure.outcome.verdict;
  if (flags.json) print_json(target, result, executed && verdict != Verdict::kInvalid && verdict != Verdict::kCompiled);
  if (verdict == Verdict::kInvalid) {
    const std::string prefix = replay.title.starts_with(target) ? "" : target + ": ";
    warn(fmt::format("{}{}{}{}", prefix, replay.title, replay.details.empty() ? "" : "\n", replay.details));
    return kBadInput;
  }
  if (!flags.json) print_text(target, result);
  return is_bug(verdict) ? kFinding : kNoFinding;
}

}  // namespace

FileFlags file_flags_from(const Flags& flags, size_t targets) {
  parse_user_flags(flags.file.compiler_flags);
  FileFlags result = flags.file;
  result.jobs = std::max(1, jobs_from(flags) / static_cast<int>(std::max(targets, size_t{1})));
  return result;
}

ExitStatus for_each_target(const std::vector<std::string>& targets, const Flags& flags,
                           const std::vector<Testbed>& testbeds,
                           const std::function<TargetResult(const std::string& target, Harness&)>& work) {
  if (targets.empty()) warn("the campaign has no findings");
  std::vector<std::optional<TargetResult>> results(targets.size());
  std::atomic<size_t> next = 0;
  std::mutex printing;
  size_t printed = 0;
  ExitStatus status = kNoFinding;
  JobPool pool;
  pool.run(std::min(jobs_from(flags), static_cast<int>(targets.size())), testbeds, [&](Harness& harness) {
    for (size_t index = next++; index < targets.size() && !pool.is_dismissed(); index = next++) {
      TargetResult result;
      try {
        result = work(targets[index], harness);
      } catch (const InputError& error) {
        result = {without_bug(Verdict::kInvalid, error.what())};
      }
      const std::scoped_lock lock(printing);
      results[index] = std::move(result);
      for (; printed < targets.size() && results[printed]; ++printed) {
        status = std::max(status,
                          print_result(targets[printed], *results[printed], flags, testbeds.front().gpu.has_value()));
      }
    }
  });
  if (printed < targets.size()) {
    throw MachineError(fmt::format("interrupted after {} of {} targets", printed, targets.size()));
  }
  return status;
}

}  // namespace warpdiff
