#include "reports/bug_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "generator/interp/interpret.h"
#include "reports/changed_lines.h"
#include "reports/inputs.h"
#include "reports/markdown.h"
#include "reports/report_standing.h"

namespace warpdiff {
namespace {

using markdown::fenced;
using markdown::plain;

// A longer file is for attaching.
constexpr ptrdiff_t kMostLinesQuoted = 250;
constexpr size_t kMostLinesOfDiff = 100;

std::string environment(const Dossier& finding, const Evidence& evidence) {
  const Setting& setting = finding.setting;
  std::string text = "| | |\n|---|---|\n";
  text += fmt::format("| Toolkit | CUDA {} (NVRTC {}), Linux |\n", setting.toolkit, setting.exact_toolkit());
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
  if (!finding.neighbours.programs.empty()) text += "| Shows | only beside the other kernels of the file |\n";
  if (!evidence.symptom.empty()) text += fmt::format("| Symptom | {} |\n", plain(evidence.symptom));
  return text + fmt::format("| Stage at fault | {} |\n", finding.explanation.stage);
}

// The one that showed the bug, or else the first that was run, or else the one that needs least.
const Reproduction& best_of(const std::vector<Reproduction>& reproductions) {
  const auto best = std::ranges::min_element(reproductions, {}, &Reproduction::result);
  return best->result == Reproduction::Result::kNotRun ? reproductions.back() : *best;
}

std::string steps(const std::vector<Reproduction>& reproductions) {
  using enum Reproduction::Result;
  const Reproduction& chosen = best_of(reproductions);
  std::string text = fmt::format("With {} on the search paths, and the files of this report:\n\n",
                                 chosen.needs_nvcc ? "that toolkit's programs and libraries" : "that NVRTC");
  text += fenced("sh", fmt::format("{}", fmt::join(chosen.commands, "\n")));
  switch (chosen.result) {
    case kShown: text += "\nThese commands were run, and showed the bug:\n\n" + fenced("", chosen.output); break;
    case kNotShown: text += "\nThese commands were run and did **not** show the bug; `warpdiff replay` does.\n"; break;
    case kNotRun: text += "\nThese commands were **not** run, because the host program could not be built.\n"; break;
  }
  if (&chosen != &reproductions.front() && reproductions.front().result == kNotShown) {
    text += fmt::format("\n`{}` was also built with the toolkit's programs, which do not show it.\n",
                        reproductions.front().file);
  }
  return text;
}

std::string_view result_in_words(Verdict verdict) {
  if (verdict == Verdict::kAgree) return "right";
  if (verdict == Verdict::kCompiled) return "compiles; not run";
  return verdict == Verdict::kMismatch ? "wrong result" : name_of(verdict);
}

std::string builds_table(const Explanation& explanation) {
  std::string text = "| Build | Flags | Result |\n|---|---|---|\n";
  for (const BuildVerdict& build : explanation.builds) {
    text += fmt::format("| {} | {} | {} |\n", build.build, build.flags.empty() ? "none" : "`" + build.flags + "`",
                        result_in_words(build.verdict));
  }
  return text;
}

std::string expectation(const Dossier& finding, const Evidence& evidence) {
  const Outcome& outcome = finding.failure.outcome;
  if (outcome.verdict == Verdict::kMismatch) {
    return "The expected values are a reference interpreter's, which found no undefined behaviour or race.\n\n" +
           fenced("", describe_differences(in_own_types(evidence.differences, finding.reduced)));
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

std::string workaround(const Dossier& finding, const Evidence& evidence) {
  if (evidence.cured_kernel.empty()) return "No change to the source was found that cures it.\n";
  return fmt::format("{} With this change it was seen to {}:\n\n{}", finding.workaround,
                     finding.failure.needs_running() ? "give the right result" : "compile",
                     fenced("diff", evidence.workaround_diff()));
}

std::string first_lines(std::string_view text, size_t count) {
  std::string kept;
  while (!text.empty() && count-- > 0) kept.append(take_line(text)) += '\n';
  return text.empty() ? kept : kept + fmt::format(" ... and {} more lines\n", std::ranges::count(text, '\n'));
}

std::string code_difference(const Dossier& finding, const Evidence& evidence) {
  const auto code = telling_code(finding.explanation.stage, evidence.failing, evidence.passing);
  const std::string& failing = evidence.failing.*code;
  const std::string& passing = evidence.passing.*code;
  if (failing.empty() || passing.empty()) return "";
  const std::string diff = as_diff(failing, passing, changed_instructions(failing, passing), 4);
  if (diff.empty()) return "";
  const bool is_sass = code == &Listing::sass;
  return fmt::format(
      "The {0} of the failing build, {1} (`-`), against the nearest that passes, {2} (`+`). Register numbers and "
      "order are ignored. The whole listings are `failing.{3}` and `passing.{3}`.\n\n{4}",
      is_sass ? "SASS" : "PTX", evidence.failing.build, evidence.passing.label(), is_sass ? "sass" : "ptx",
      fenced("diff", first_lines(diff, kMostLinesOfDiff)));
}

std::string quoted_file(const std::string& name, const std::string& text) {
  if (std::ranges::count(text, '\n') > kMostLinesQuoted) return "It is long; attach it from the finding's folder.\n";
  return fenced(name.ends_with(".ptx") ? "ptx" : name.ends_with(".cu") ? "cuda" : "cpp", text);
}

}  // namespace

std::string Evidence::workaround_diff() const {
  return cured_kernel.empty() ? "" : as_diff(kernel, cured_kernel, changed_source_lines(kernel, cured_kernel), 1);
}

std::string bug_report(const Dossier& finding, const Evidence& evidence, const Bug& bug) {
  std::string text = fmt::format("# {}\n\n{}", markdown::code(finding.title), environment(finding, evidence));
  const auto section = [&](std::string_view heading, const std::string& body) {
    if (!body.empty()) text += fmt::format("\n## {}\n\n{}", heading, body);
  };
  section("Caution", cautions(finding));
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
  section("Kernel", "`kernel.cu`:\n\n" + fenced("cuda", evidence.kernel));
  if (finding.failure.needs_running()) section("Inputs", fenced("", describe_inputs(finding.reduced)));
  section("Expected and actual", expectation(finding, evidence));
  section("Steps to reproduce", steps(evidence.reproductions));
  text += standing_section(bug, finding);
  section("Workaround", workaround(finding, evidence));
  section("Other builds of the same kernel", builds_table(finding.explanation));
  section("Where the code differs", code_difference(finding, evidence));
  for (const auto& [name, source] : best_of(evidence.reproductions).sources) section(name, quoted_file(name, source));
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
