#include "reports/bug_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "generator/interp/interpret.h"

namespace warpdiff {
namespace {

// The fence is longer than any run of backticks in the text, so the text cannot end it.
std::string fenced(std::string_view language, std::string_view text) {
  std::string fence = "```";
  while (text.find(fence) != std::string_view::npos) fence += '`';
  return fmt::format("{0}{1}\n{2}{3}{0}\n", fence, language, text, text.ends_with('\n') ? "" : "\n");
}

std::string plain(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("\\`*[]<>|&").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string environment(const Dossier& finding, const Evidence& evidence) {
  const Setting& setting = finding.setting;
  std::string text = "| | |\n|---|---|\n";
  text += fmt::format("| Toolkit | CUDA {} (NVRTC), Linux |\n", setting.toolkit);
  text += fmt::format("| Target | {} |\n", evidence.target.name());
  if (!setting.gpu.empty()) {
    text += fmt::format("| GPU | {} |\n| Driver | {} |\n", plain(setting.gpu), plain(setting.driver));
  }
  for (const auto& [tool, flags] : evidence.steps)
    text += fmt::format("| {} flags | `{}` |\n", tool, fmt::join(flags, " "));
  if (!is_plain_build(finding.failure.build)) {
    text +=
        fmt::format("| Plain CUDA for {} | {} |\n", setting.arch.name(),
                    shows_in_plain_cuda(finding.failure, finding.explanation) ? "shows it too" : "does not show it");
  }
  if (!finding.rate.is_steady()) text += fmt::format("| Shows | {} |\n", describe(finding.rate, finding.failure));
  return text + fmt::format("| Stage at fault | {} |\n", finding.explanation.stage);
}

std::string steps(const std::vector<Reproduction>& reproductions) {
  using enum Reproduction::Result;
  const Reproduction& chosen = reproductions.back().result == kShown ? reproductions.back() : reproductions.front();
  std::string text = "In this folder, with that toolkit's `nvcc` and libraries on the search paths:\n\n";
  text += fenced("sh", fmt::format("{}", fmt::join(chosen.commands, "\n")));
  switch (chosen.result) {
    case kShown: text += "\nThese commands were run, and showed the bug:\n\n" + fenced("", chosen.output); break;
    case kNotShown: text += "\nThese commands were run and did **not** show the bug; `warpdiff replay` does.\n"; break;
    case kNotRun: text += "\nThese commands were **not** run, because the toolkit has no `nvcc`.\n"; break;
  }
  if (&chosen != &reproductions.front()) {
    text += fmt::format("\n`{}` was also built with the toolkit's programs, which do not show it.\n",
                        reproductions.front().file);
  }
  return text;
}

std::string builds_table(const Explanation& explanation) {
  std::string text = "| Build | Flags | Result |\n|---|---|---|\n";
  for (const BuildVerdict& build : explanation.builds) {
    text += fmt::format("| {} | {} | {} |\n", build.build, build.flags.empty() ? "none" : "`" + build.flags + "`",
                        is_pass(build.verdict) ? "right" : name_of(build.verdict));
  }
  return text;
}

std::string expectation(const Dossier& finding, const Evidence& evidence) {
  const Outcome& outcome = finding.failure.outcome;
  if (outcome.verdict == Verdict::kMismatch) {
    return "The expected values are a reference interpreter's, which found no undefined behaviour or race.\n\n" +
           fenced("", describe_differences(evidence.differences));
  }
  const char* expected = fails_to_compile(outcome.verdict) ? "compiles" : "loads, runs and ends";
  return fmt::format("Expected: the kernel {}. Actual:\n\n", expected) +
         fenced("", fmt::format("{} {}\n{}", name_of(outcome.verdict), outcome.signature, evidence.log));
}

std::string cautions(const Dossier& finding) {
  std::string text;
  if (finding.reduced.returns_before_barriers) {
    text = "Some threads return before a barrier that others reach. CUDA's manuals are ambiguous on that.\n";
  }
  if (!finding.failure.needs_running()) return text;
  for (const std::string_view reason : interpret(finding.reduced).ambiguities) text += fmt::format("{}\n", reason);
  return text;
}

}  // namespace

std::string bug_report(const Dossier& finding, const Evidence& evidence) {
  std::string text = fmt::format("# {}\n\n{}", plain(finding.title), environment(finding, evidence));
  const auto section = [&](std::string_view heading, const std::string& body) {
    text += fmt::format("\n## {}\n\n{}", heading, body);
  };
  if (const std::string reasons = cautions(finding); !reasons.empty()) section("Caution", reasons);
  if (!finding.explanation.is_for_filing()) {
    section("Not for filing",
            "The fault was seen only after a step that warpdiff alone takes, so no real build is known to have it. "
            "It is recorded so that campaigns avoid it.\n");
  } else if (finding.failure.needs_running() && evidence.target != finding.setting.arch) {
    section(
        "How it was seen",
        fmt::format("The PTX for {0} was assembled for the {1} GPU at hand, by the same toolkit. For {2}, ptxas makes "
                    "the same instructions of it, on the same values. That code was not run. On such a GPU, build "
                    "`repro.cu` with `nvcc -arch={2} --fmad=false`.\n",
                    evidence.target.virtual_name(), finding.setting.arch.name(), evidence.target.name()));
  }
  section("Kernel", fenced("cuda", evidence.kernel));
  section("Expected and actual", expectation(finding, evidence));
  section("Steps to reproduce", steps(evidence.reproductions));
  section("Workaround",
          (finding.workaround.empty() ? "No change to the source was found that cures it." : finding.workaround) +
              " Other builds of the same kernel:\n\n" + builds_table(finding.explanation));
  if (!evidence.failing.ptx.empty()) section("PTX of the failing build", fenced("ptx", evidence.failing.ptx));
  if (!evidence.failing.sass.empty()) section("SASS of the failing build", fenced("", evidence.failing.sass));
  return text;
}

bool shows_in_plain_cuda(const Failure& failure, const Explanation& explanation) {
  return is_plain_build(failure.build) || std::ranges::any_of(explanation.builds, [&](const BuildVerdict& one) {
           return is_plain_build(one.build) && one.verdict == failure.outcome.verdict;
         });
}

std::string describe_builds(const Explanation& explanation) {
  std::vector<std::string> failing;
  std::vector<std::string> passing;
  for (const BuildVerdict& build : explanation.builds)
    (is_pass(build.verdict) ? passing : failing).push_back(build.build);
  if (passing.empty()) passing.emplace_back("none");
  return fmt::format("fails: {}; passes: {}", fmt::join(failing, ", "), fmt::join(passing, ", "));
}

}  // namespace warpdiff
