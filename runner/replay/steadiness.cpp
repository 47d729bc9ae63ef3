#include "runner/replay/steadiness.h"

#include <fmt/format.h>

#include "runner/replay/dispute.h"
#include "runner/replay/whole_program.h"

namespace warpdiff {
namespace {

struct Repeat {
  const FileRun* first;
  FileRun again;
};

std::optional<Replay> change_in(const FileSubject& subject, const Repeat& repeat, const std::string& first_gpu) {
  const auto& [first, again] = repeat;
  const std::string build = fmt::format("build {}", first->build_name());
  const std::string racy = fmt::format("{} gives one result{} and then another{}, which suggests a race or a bad card",
                                       build, first_gpu, subject.testbed().on_gpu(Verdict::kAgree));
  if (again.outcome != first->outcome) {
    const std::string slow =
        build + " is slow in one run, even with more time: the GPU is very busy, or it hangs at times";
    return without_bug(Verdict::kFlaky,
                       fmt::format("{}\nfirst {}, then {}\n", again.has_hung() || first->has_hung() ? slow : racy,
                                   describe_ending(*first), describe_ending(again)));
  }
  const auto difference = first->has_ended() ? subject.difference(*first, "one run", again, "another") : std::nullopt;
  if (!difference) return std::nullopt;
  return flaky(subject,
               difference->doubt.empty()
                   ? racy
                   : fmt::format("{} prints something else each time; {}", build, difference->doubt),
               difference->text);
}

}  // namespace

std::optional<Replay> unsteadiness_of(FileSubject& subject, PatientRunner& runner, std::span<const FileRun> runs,
                                      const FileRun& plainest, bool differ) {
  const std::string first_gpu = subject.testbed().on_gpu(Verdict::kAgree);
  if (differ) subject.start_afresh();
  std::vector<Repeat> repeats;
  for (const FileRun& run : runs) {
    for (int count = differ && !run.has_hung() ? 2 : 1; count > 0; --count)
      repeats.push_back({&run, runner.run(run.build)});
  }
  if (auto* program = dynamic_cast<WholeProgram*>(&subject)) {
    for (const auto& [first, again] : repeats) {
      if (first->has_ended() && again.has_ended())
        program->unsteady_text().learn(first->lines, again.lines, first == &plainest);
    }
    for (const FileRun& run : runs) program->unsteady_text().learn_measurements(plainest.lines, run.lines);
  }
  for (const Repeat& repeat : repeats) {
    if (auto result = change_in(subject, repeat, first_gpu)) return result;
  }
  return std::nullopt;
}

Replay flaky(const FileSubject& subject, const std::string& title, const std::string& difference) {
  const bool prints = dynamic_cast<const WholeProgram*>(&subject) != nullptr;
  return without_bug(
      Verdict::kFlaky,
      fmt::format("{}\n{}{}", title, difference,
                  prints ? "To compare the rest, leave such lines out with --ignore-lines TEXT.\n" : ""));
}

}  // namespace warpdiff
