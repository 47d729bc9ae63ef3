#include "runner/harness/reproduce.h"

#include <fmt/format.h>

#include <csignal>

#include "corpus/store/files.h"
#include "reports/reproducer.h"
#include "reports/shell.h"
#include "runner/process/run_program.h"
#include "runner/process/temporary_folder.h"
#include "runner/replay/sanitizer.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

using CommandLine = std::vector<std::string>;
using enum Reproduction::Result;

constexpr int kStoppedByTimeout = 124;

CommandLine joined(CommandLine first, const CommandLine& more) {
  first.insert(first.end(), more.begin(), more.end());
  return first;
}

// What stalls is stopped, and what is unsteady repeated, by the command itself, so that whoever copies it sees the
// same.
CommandLine provoking(const Dossier& finding, CommandLine command) {
  constexpr int kMostRuns = 30;
  const Verdict verdict = finding.failure.outcome.verdict;
  if (verdict == Verdict::kHang) command = joined({"timeout", "3"}, command);
  if (verdict == Verdict::kCompilerTimeout) command = joined({"timeout", "30"}, command);
  const int runs = std::min(tries_for(finding.rate, finding.failure), kMostRuns);
  if (runs == 1) return command;
  return {"sh", "-c", fmt::format("for run in $(seq {}); do {} || exit; done", runs, fmt::join(command, " "))};
}

bool shows(Verdict verdict, const ProgramResult& result) {
  if (verdict == Verdict::kMismatch) return result.exit_status == kReproWrongValue;
  if (verdict == Verdict::kHang || verdict == Verdict::kCompilerTimeout) return result.exit_status == kStoppedByTimeout;
  if (verdict == Verdict::kFault) return result.output.find("Synchronize() failed") != std::string::npos;
  if (verdict == Verdict::kLoadFailure) return result.exit_status == kReproCudaError;
  return !result.succeeded() && !result.timed_out;
}

class ReproducerFolder {
 public:
  ReproducerFolder(const FileSet& files, const Testbed& testbed, const fs::path& nvcc) {
    for (const auto& [name, text] : files) write_file(scratch_.path() / name, text);
    const auto before = [](const fs::path& folder, const char* variable) {
      const char* rest = std::getenv(variable);
      return fmt::format("{}={}{}{}", variable, folder.string(), rest == nullptr ? "" : ":",
                         rest == nullptr ? "" : rest);
    };
    environment_ = {"env", before(nvcc.parent_path(), "PATH"),
                    before(testbed.toolkit.nvrtc.parent_path(), "LD_LIBRARY_PATH")};
    // The first GPU may be of another architecture, or a bad one.
    if (testbed.gpu) environment_.push_back(only_gpu(*testbed.gpu));
  }

  [[nodiscard]] ProgramResult run(const CommandLine& command) const {
    return run_program(joined(environment_, command), scratch_.path(), std::chrono::minutes(2));
  }

  // The bug is shown if every command but the last succeeds, and the last fails in the right way.
  void attempt(Reproduction& reproduction, const std::vector<CommandLine>& commands, Verdict verdict) const {
    reproduction.result = kNotShown;
    for (const CommandLine& command : commands) {
      const ProgramResult result = run(command);
      if (&command != &commands.back() && !result.succeeded()) return;
      if (&command != &commands.back() || !shows(verdict, result)) continue;
      reproduction.result = kShown;
      reproduction.output = result.output + (result.signal != 0 ? fmt::format("(killed by signal {})", result.signal)
                                                                : fmt::format("(exit status {})", result.exit_status));
    }
  }

 private:
  TemporaryFolder scratch_;
  CommandLine environment_;
};

std::vector<CommandLine> nvcc_commands(const Dossier& finding, int arch) {
  const Verdict verdict = finding.failure.outcome.verdict;
  const Linkage linkage = linkage_of(finding.neighbours.around(finding.reduced));
  const auto build = [&](const std::string& mode) {
    CommandLine command =
        joined(joined({"nvcc"}, nvcc_flags(mode_named(mode), arch, linkage)), {kNvccReproducer, "-o", "repro"});
    if (linkage.has_children) command.emplace_back("-lcudadevrt");
    return command;
  };
  if (!fails_to_compile(verdict)) return {build(finding.failure.build), provoking(finding, {"./repro"})};
  // A build that works comes first, to show that the source is not what is wrong.
  std::vector<CommandLine> commands;
  const auto& builds = finding.explanation.builds;
  if (const auto good = std::ranges::find_if(builds, is_pass, &BuildVerdict::verdict); good != builds.end()) {
    commands.push_back(build(good->build));
  }
  commands.push_back(provoking(finding, build(finding.failure.build)));
  return commands;
}

std::vector<CommandLine> nvrtc_commands(const Dossier& finding) {
  const Verdict verdict = finding.failure.outcome.verdict;
  CommandLine build = {"nvcc", kNvrtcReproducer, "-o", "repro", "-lnvrtc"};
  if (mode_named(finding.failure.build).links || linkage_of(finding.neighbours.around(finding.reduced)).has_children) {
    build.emplace_back("-lnvJitLink");
  }
  if (!fails_to_compile(verdict)) build.emplace_back("-lcuda");
  return {build, provoking(finding, {"./repro"})};
}

}  // namespace

std::vector<Reproduction> reproduce(const Dossier& finding, const FileSet& files, const Testbed& testbed) {
  const Verdict verdict = finding.failure.outcome.verdict;
  const std::optional<fs::path> nvcc = testbed.toolkit.tool("nvcc");
  std::vector<Reproduction> tried;
  for (const auto& [file, commands] : {std::pair(kNvccReproducer, nvcc_commands(finding, testbed.arch)),
                                       std::pair(kNvrtcReproducer, nvrtc_commands(finding))}) {
    Reproduction& reproduction = tried.emplace_back(Reproduction{file});
    for (CommandLine command : commands) {
      std::ranges::transform(command, command.begin(), shell_word);
      reproduction.commands.push_back(fmt::format("{}", fmt::join(command, " ")));
    }
    if (nvcc) ReproducerFolder(files, testbed, *nvcc).attempt(reproduction, commands, verdict);
    if (reproduction.result == kShown) break;
  }
  return tried;
}

}  // namespace warpdiff
