#include "runner/replay/dispute.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpdiff {

Outcome against(const FileSubject& subject, const FileRun& run, const FileRun& reference) {
  if (!run.has_ended() || !reference.has_ended()) return run.outcome;
  return {subject.difference(reference, "", run, "") ? Verdict::kMismatch : Verdict::kAgree};
}

Ruling ruling_on(const FileSubject& subject, std::span<const FileRun> runs, const FileRun& reference) {
  std::vector<Testimony> testimonies;
  for (const FileRun& run : runs)
    testimonies.push_back({run.build.mode, against(subject, run, reference), run.refusal, run.log});
  return judge(testimonies);
}

std::optional<Dispute> dispute_in(const FileSubject& subject, std::span<const FileRun> runs) {
  const auto good = std::ranges::find_if(runs, &FileRun::has_succeeded);
  const FileRun& reference = good == runs.end() ? runs.front() : *good;
  const Ruling ruling = ruling_on(subject, runs, reference);
  if (!is_bug(ruling.failure.outcome.verdict)) return std::nullopt;
  return Dispute{reference, runs[ruling.blamed], ruling.failure.outcome};
}

Difference evidence_of(const FileSubject& subject, const Dispute& dispute) {
  const auto& [reference, blamed, outcome] = dispute;
  if (outcome.verdict != Verdict::kMismatch) return {blamed.log};
  return subject.difference(reference, reference.build_name(), blamed, blamed.build_name()).value();
}

std::string describe_ending(const FileRun& run) {
  if (run.has_ended()) return fmt::format("exit status {}", run.exit_status);
  return fmt::format("a {} ({})", name_of(run.verdict()), run.outcome.signature);
}

}  // namespace warpdiff
