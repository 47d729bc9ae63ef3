#include "runner/harness/reproduce.h"

#include <fmt/format.h>

#include <csignal>

#include "corpus/store/files.h"
#include "reports/reproducer.h"
#include "reports/shell.h"
#include "runner/compile/pipeline.h"
#include "runner/process/run_program.h"
#include "runner/process/temporary_folder.h"
#include "runner/replay/sanitizer.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

using CommandLine = std::vector<std::string>;
using enum Reproduction::Result;

constexpr int kStoppedByTimeout = 124;
constexpr const char* kHostCompiler = "c++";

CommandLine host_build(const char* source) { return {kHostCompiler, source, "-o", "repro", "-ldl"}; }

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
  if (finding.failure.outcome.signature == kRunawayMemory) command = with_memory_limit(command);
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
  ReproducerFolder(const FileSet& files, const Testbed& testbed) : gpu_(testbed.gpu) {
    for (const auto& [name, text] : files) write_file(scratch_.path() / name, text);
    const auto before = [](const fs::path& folder, const char* variable) {
      const char* rest = std::getenv(variable);
      return fmt::format("{}={}{}{}", variable, folder.string(), rest == nullptr ? "" : ":",
                         rest == nullptr ? "" : rest);
    };
    environment_ = {"env", before(testbed.toolkit.root / "bin", "PATH"),
                    before(testbed.toolkit.nvrtc.parent_path(), "LD_LIBRARY_PATH")};
    // The first GPU may be of another architecture, or a bad one.
    if (testbed.gpu) environment_.push_back(only_gpu(*testbed.gpu));
  }

  [[nodiscard]] ProgramResult run(const CommandLine& command) const {
    return run_program(joined(environment_, command), scratch_.path(), std::chrono::minutes(2));
  }

  // The bug is shown if every command but the last succeeds, and the last fails in the right way.
  void attempt(Reproduction& reproduction, const std::vector<CommandLine>& commands, Verdict verdict) const {
    for (const CommandLine& command : commands) {
      const bool uses_gpu = gpu_ && &command == &commands.back() && !fails_to_compile(verdict);
      const std::shared_ptr<void> way = uses_gpu ? Executor::make_way(*gpu_) : nullptr;
      const ProgramResult result = run(command);
      const bool has_no_host_program = command.front() == kHostCompiler
                                           ? !result.succeeded()
                                           : !reproduction.needs_nvcc && result.exit_status == kReproCannotLoad;
      reproduction.result = has_no_host_program ? kNotRun : kNotShown;
      if (has_no_host_program) return;
      if (&command != &commands.back() && !result.succeeded()) return;
      if (&command != &commands.back() || !shows(verdict, result)) continue;
      reproduction.result = kShown;
      reproduction.output = result.output + (result.signal != 0 ? fmt::format("(killed by signal {})", result.signal)
                                                                : fmt::format("(exit status {})", result.exit_status));
    }
  }

 private:
  std::optional<Gpu> gpu_;
  TemporaryFolder scratch_;
  CommandLine environment_;
};

Linkage linkage_in(const Dossier& finding) { return linkage_of(finding.neighbours.around(finding.reduced)); }

// The PTX is then the subject, and the source only says what it means.
bool starts_from_ptx(const Dossier& finding, const BuildMode& mode) {
  return !mode.steps.front().is_tested && (finding.failure.needs_running() || finding.explanation.is_for_filing());
}

std::vector<CommandLine> nvcc_commands(const Dossier& finding, const Testbed& testbed) {
  const Linkage linkage = linkage_in(finding);
  const auto build = [&](const std::string& mode) {
    CommandLine command = joined(joined({"nvcc"}, nvcc_flags(testbed.mode(mode), testbed.arch, linkage)),
                                 {kNvccReproducer, "-o", "repro"});
    if (linkage.has_children) command.emplace_back("-lcudadevrt");
    return command;
  };
  if (finding.failure.needs_running()) return {build(finding.failure.build), provoking(finding, {"./repro"})};
  // A build that works comes first, to show that the source is not what is wrong.
  std::vector<CommandLine> commands;
  const auto& builds = finding.explanation.builds;
  const auto good = std::ranges::find_if(builds, is_pass, &BuildVerdict::verdict);
  if (good != builds.end() && !testbed.mode(good->build).is_hunted()) commands.push_back(build(good->build));
  commands.push_back(provoking(finding, build(finding.failure.build)));
  return commands;
}

std::vector<CommandLine> ptxas_commands(const Dossier& finding, const Testbed& testbed) {
  const BuildMode& mode = testbed.mode(finding.failure.build);
  std::vector<CommandLine> commands;
  if (!starts_from_ptx(finding, mode)) {
    commands = {joined(joined({"nvcc"}, nvcc_flags(mode, testbed.arch, linkage_in(finding))),
                       {"-ptx", "kernel.cu", "-o", kPtxReproducer}),
                {"sed", "-i", "s/^[.]target .*/.target " + testbed.arch.name() + "/", kPtxReproducer}};
  }
  const auto assemble = [&](bool optimises) {
    CommandLine command = {"ptxas",       "-arch=" + testbed.arch.name(), "--fmad=false", kPtxReproducer, "-o",
                           "kernel.cubin"};
    return optimises ? command : joined(command, {"-O0"});
  };
  const CommandLine failing = assemble(!mode.is_derived);
  if (finding.failure.needs_running()) {
    commands.insert(commands.end(), {failing, host_build(kCubinReproducer), provoking(finding, {"./repro"})});
    return commands;
  }
  // A ptxas of another version may refuse the file, and that must not pass for the bug.
  const auto unoptimised =
      std::ranges::find(finding.explanation.builds, mode.without_ptxas_optimiser, &BuildVerdict::build);
  if (unoptimised != finding.explanation.builds.end() && is_pass(unoptimised->verdict))
    commands.push_back(assemble(false));
  commands.push_back(provoking(finding, failing));
  return commands;
}

NvrtcRecipe recipe_for(const Dossier& finding, const Testbed& testbed) {
  const BuildMode& mode = testbed.mode(finding.failure.build);
  // A failed compile counts only if it fails for the first step's own architecture.
  const bool is_native = !finding.failure.needs_running() && finding.explanation.is_for_filing();
  const Arch arch = is_native ? mode.steps.front().arch_or(testbed.arch) : testbed.arch;
  const int major = testbed.toolkit.version / 100;
  const fs::path series = fs::path(testbed.toolkit.nvrtc).replace_filename(fmt::format("libnvrtc.so.{}", major));
  NvrtcRecipe recipe = {.libraries = {(exists(series) ? series : testbed.toolkit.nvrtc).filename(), major}};
  for (const ToolCall& call : pipeline_of(mode, testbed.toolkit, arch, linkage_in(finding))) {
    if (call.tool == Tool::kNvrtc && !starts_from_ptx(finding, mode))
      (call.makes_second_file() ? recipe.second_file : recipe.compiler) = call.flags;
    if (call.tool == Tool::kPtxas) recipe.assembler = call.flags;
    if (call.tool == Tool::kLinker) recipe.linker = call.flags;
  }
  return recipe;
}

// By the file that they start from, the plainest first.
std::vector<std::pair<std::string, std::vector<CommandLine>>> ways_to_show(const Dossier& finding,
                                                                           const Testbed& testbed) {
  const BuildMode& mode = testbed.mode(finding.failure.build);
  std::vector<std::pair<std::string, std::vector<CommandLine>>> ways;
  // nvcc would optimise it with another linker.
  const bool uses_lto = pipeline_of(mode, testbed.toolkit, testbed.arch).front().output == Artifact::kLtoIr;
  if (starts_from_ptx(finding, mode) || (mode.uses(Tool::kPtxas) && finding.failure.needs_running())) {
    ways.emplace_back(starts_from_ptx(finding, mode) ? kPtxReproducer : kCubinReproducer,
                      ptxas_commands(finding, testbed));
  } else if (!uses_lto && finding.explanation.is_for_filing()) {
    ways.emplace_back(kNvccReproducer, nvcc_commands(finding, testbed));
  }
  if (!mode.uses(Tool::kNvcc))
    ways.emplace_back(kNvrtcReproducer, std::vector{host_build(kNvrtcReproducer), provoking(finding, {"./repro"})});
  return ways;
}

}  // namespace

FileSet reproducer_files(const Dossier& finding, const Outputs& expected, const std::string& ptx,
                         const Testbed& testbed) {
  const BuildMode& mode = testbed.mode(finding.failure.build);
  FileSet files = {{kNvccReproducer, nvcc_reproducer(finding, expected)}};
  if (starts_from_ptx(finding, mode)) files = {{kPtxReproducer, ptx}};
  if (mode.uses(Tool::kPtxas) && finding.failure.needs_running()) {
    files[kCubinReproducer] = cubin_reproducer(finding, expected);
  }
  if (!mode.uses(Tool::kNvcc))
    files[kNvrtcReproducer] = nvrtc_reproducer(finding, expected, recipe_for(finding, testbed));
  return files;
}

std::vector<Reproduction> reproduce(const Dossier& finding, const FileSet& files, const Testbed& testbed) {
  const Verdict verdict = finding.failure.outcome.verdict;
  std::vector<Reproduction> tried;
  for (const auto& [file, commands] : ways_to_show(finding, testbed)) {
    Reproduction& reproduction = tried.emplace_back(Reproduction{.file = file, .needs_nvcc = file != kNvrtcReproducer});
    if (files.contains(kPtxReproducer)) reproduction.sources[kPtxReproducer] = files.at(kPtxReproducer);
    for (CommandLine command : commands) {
      for (const std::string& word : command) {
        if (word != "kernel.cu" && files.contains(word)) reproduction.sources[word] = files.at(word);
      }
      std::ranges::transform(command, command.begin(), shell_word);
      reproduction.commands.push_back(fmt::format("{}", fmt::join(command, " ")));
    }
    if (!reproduction.needs_nvcc || testbed.toolkit.tool("nvcc"))
      ReproducerFolder(files, testbed).attempt(reproduction, commands, verdict);
    if (reproduction.result == kShown) break;
  }
  return tried;
}

}  // namespace warpdiff
