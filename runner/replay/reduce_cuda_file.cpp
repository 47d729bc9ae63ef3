#include "runner/replay/reduce_cuda_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/store/files.h"
#include "corpus/store/json_forms.h"
#include "generator/embedded.h"
#include "reports/shell.h"
#include "runner/campaign/interrupt.h"
#include "runner/compile/source_text.h"
#include "runner/machine_error.h"
#include "runner/replay/printed_output.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

using Words = std::vector<std::string>;

constexpr const char* kCandidate = "reduced.cu";
constexpr const char* kScript = "test.sh";
// The passes of C-Vise that know C++ take only a file of such a name, and need CUDA's words explained.
constexpr const char* kPlainCandidate = "reduced.cpp";
constexpr const char* kPlainScript = "test_plain.sh";
constexpr std::string_view kWordsHeader = "warpdiff_cuda_words.h";
constexpr std::chrono::hours kForever(24 * 365);

// A candidate may lose its launch comment and lies in another folder, so all that was settled is spelled out.
Words replay_words(const JudgedFile& judged) {
  const UserFile& file = judged.opened.file;
  const FileFlags& flags = file.flags;
  const Failure& failure = judged.result.failure;
  const Testbed& testbed = file.harness->testbed();
  Words words = {fs::read_symlink("/proc/self/exe"), "replay", kCandidate, "--json", "--quick", "--jobs=1"};
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {flag, value});
  };
  add("--as", std::string(kFileKindNames[static_cast<size_t>(file.kind)]));
  add("--toolkit", testbed.toolkit.nvrtc);
  add("--arch", testbed.arch.name());
  const std::string_view reference = file.builds.front().mode->name;
  add("--builds", failure.build == reference ? failure.build : fmt::format("{},{}", reference, failure.build));
  const bool runs = !fails_to_compile(failure.outcome.verdict);
  if (runs) {
    add("--gpus", std::to_string(testbed.gpu->index));
    add("--time-limit", fmt::format("{}", std::chrono::duration<double>(judged.opened.subject->time_limit).count()));
    for (const std::string& text : flags.ignored_lines) add("--ignore-lines", text);
    for (const std::string& argument : flags.program_arguments) add("--run-arg", argument);
  } else {
    words.emplace_back("--compile-only");
  }
  std::ranges::move(runs ? file.launch.words() : LaunchFlags{file.launch.kernel}.words(), std::back_inserter(words));
  words.insert(words.end(), {"--", "-I" + fs::absolute(file.path).parent_path().string()});
  const UserFlags user_flags = parse_user_flags(flags.compiler_flags);
  for (const UserFlag& flag : user_flags) {
    if (flag.fate() != FlagFate::kTarget || file.kind == FileKind::kProgram) words.push_back(flag.word());
  }
  if (asks_for_lto(user_flags)) words.emplace_back("-dlto");
  if (runs || !file.builds.front().fuses) words.emplace_back("--fmad=false");
  return words;
}

std::string test_script(Words words, const Failure& failure) {
  std::ranges::transform(words, words.begin(), shell_word);
  std::string script = fmt::format(
      "#!/bin/sh\n# Succeeds while {} in the current folder fails in the same way.\nresult=$({} 2>/dev/null)\n",
      kCandidate, fmt::join(words, " "));
  const nlohmann::json wanted = failure;
  for (const auto& [key, value] : wanted.items()) {
    const std::string line = json_line({{key, value}});
    const std::string member = line.substr(1, line.rfind('}') - 1);
    script += fmt::format("case $result in *{}*) ;; *) exit 1 ;; esac\n", shell_word(member));
  }
  return script;
}

void write_script(const fs::path& file, const std::string& script) {
  write_file(file, script);
  fs::permissions(file, fs::perms::owner_exec, fs::perm_options::add);
}

// C-Vise hands its test's path to a shell, so it works in a scratch folder.
class CviseReduction {
 public:
  CviseReduction(const std::string& source, const std::string& script) {
    const std::string include = fmt::format("#include \"{}\"", kWordsHeader);
    write_file(scratch_.path() / kWordsHeader, embedded_text("runner/assets/cuda_words.cuh"));
    write_file(scratch_.path() / kPlainCandidate, fmt::format("{}\n{}", include, source));
    write_script(scratch_.path() / kScript, script);
    write_script(
        scratch_.path() / kPlainScript,
        fmt::format("#!/bin/sh\ngrep -qxF {0} {1} || exit 1\ngrep -vxF {0} {1} >{2}\nexec {3}\n", shell_word(include),
                    kPlainCandidate, kCandidate, shell_word(absolute(scratch_.path() / kScript).string())));
  }

  // Nothing unless it still fails.
  [[nodiscard]] std::optional<std::string> candidate() const {
    if (!run({std::string("./") + kPlainScript}, kForever, {}).succeeded()) return std::nullopt;
    return read_file(scratch_.path() / kCandidate);
  }

  [[nodiscard]] ConfinedResult run(const Words& argv, std::chrono::milliseconds timeout,
                                   const std::function<bool()>& must_stop) const {
    const std::string folder = absolute(scratch_.path());
    const Command command = {argv, {"TMPDIR=" + folder, "CVISE_INCLUDE_PATH=" + folder}};
    return run_confined(command, scratch_.path(), timeout, Streams::kTogether, must_stop);
  }

 private:
  TemporaryFolder scratch_;
};

// C-Vise indents as it goes.
auto size_without_blanks(const std::string& source) {
  return std::ranges::count_if(source, [](unsigned char letter) { return letter > ' '; });
}

std::string describe_reduction(const std::string& original, const std::string& reduced, bool was_stopped,
                               Verdict verdict) {
  std::string text = fmt::format("C-Vise took it from {} to {} characters{}.\n", size_without_blanks(original),
                                 size_without_blanks(reduced),
                                 was_stopped ? " before it was stopped; reduce reduced.cu to go on" : "");
  if (fails_to_compile(verdict)) return text;
  return text +
         "The result needs a look: C-Vise readily brings in undefined behaviour, such as an uninitialised variable,\n"
         "that compute-sanitizer does not see.\n";
}

}  // namespace

Replay reduce_cuda_file(const JudgedFile& judged, const fs::path& output, std::optional<double> seconds) {
  const fs::path& file = judged.opened.file.path;
  Replay result = judged.result;
  const std::optional<fs::path> cvise = find_on_path("cvise");
  if (!cvise) {
    throw MachineError(
        "reducing a .cu file needs C-Vise, and there is no cvise on PATH. Install it with `apt install cvise` or "
        "`dnf install cvise`, or from https://github.com/marxin/cvise");
  }
  const std::string original = read_source(file);
  const std::string script = test_script(replay_words(judged), result.failure);
  const CviseReduction reduction(original, script);
  if (!reduction.candidate()) {
    return without_bug(Verdict::kFlaky, "a copy of the file does not fail in the same way under this test\n" + script);
  }
  write_file(output / "original.cu", read_file(file));
  write_script(output / kScript, script);

  const auto limit = seconds ? std::chrono::milliseconds(static_cast<int64_t>(*seconds * 1000)) : kForever;
  const ConfinedResult ending =
      reduction.run({*cvise, "--tidy", "--shaddap", "--skip-key-off", "-s", "--timeout=1800",
                     fmt::format("--n={}", judged.opened.file.flags.jobs), kPlainScript, kPlainCandidate},
                    limit, is_interrupted);
  // It may have been killed halfway through writing the file.
  const std::string reduced = reduction.candidate().value_or(original);
  write_file(output / kCandidate, reduced);
  if (!ending.succeeded() && !ending.timed_out) {
    throw MachineError(fmt::format("C-Vise ended with {}; {} is as far as it got\n{}", how_it_ended(ending),
                                   (output / kCandidate).string(), last_lines(ending)));
  }
  result.details += describe_reduction(original, reduced, ending.timed_out, result.failure.outcome.verdict);
  return result;
}

}  // namespace warpdiff
