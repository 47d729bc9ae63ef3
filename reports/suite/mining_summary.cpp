#include "reports/suite/mining_summary.h"

#include <fmt/format.h>

#include "corpus/store/json_forms.h"

namespace warpdiff {
namespace {

double share_of_corpus(const MiningSummary& summary) {
  const size_t programs = summary.coverage.programs;
  return programs == 0 ? 0 : static_cast<double>(summary.passing_tests) / static_cast<double>(programs);
}

}  // namespace

MiningSummary summarise_mining(const SuiteFolder& suite, size_t earlier, const MinedCoverage& coverage,
                               double seconds) {
  MiningSummary summary = {.suite = suite.root(), .coverage = coverage, .seconds = seconds};
  for (size_t index = 0; index < suite.mined().size(); ++index) {
    const MinedTest& test = suite.mined()[index];
    if (!exists(suite.file_of(test.name))) continue;
    ++(test.bug.empty() ? summary.passing_tests : summary.bug_tests);
    if (index >= earlier) ++(test.bug.empty() ? summary.new_passing_tests : summary.new_bug_tests);
  }
  return summary;
}

std::string mining_text(const MiningSummary& summary) {
  const MinedCoverage& coverage = summary.coverage;
  std::string text =
      fmt::format("Suite          {}\nBug tests      {} ({} new)\nPassing tests  {} ({} new)", summary.suite,
                  summary.bug_tests, summary.new_bug_tests, summary.passing_tests, summary.new_passing_tests);
  if (coverage.programs == 0) return text + "; no corpus program to choose from\n";
  text += fmt::format(", {:.1f}% of the corpus's {} programs\nFeatures kept  {} of {}", 100 * share_of_corpus(summary),
                      coverage.programs, coverage.features_kept, coverage.features);
  if (coverage.features_of_failures > 0) {
    text += fmt::format("; {} of the rest are only in programs that fail", coverage.features_of_failures);
  }
  const bool is_unchecked = summary.new_passing_tests > 0 && !coverage.executed;
  return text + (is_unchecked ? "\nNothing was executed: the new passing tests are only known to compile.\n" : "\n");
}

std::string mining_json(const MiningSummary& summary) {
  const MinedCoverage& coverage = summary.coverage;
  return json_line({{"suite", summary.suite},
                    {"tests", summary.bug_tests + summary.passing_tests},
                    {"bug_tests", summary.bug_tests},
                    {"passing_tests", summary.passing_tests},
                    {"new_bug_tests", summary.new_bug_tests},
                    {"new_passing_tests", summary.new_passing_tests},
                    {"corpus_programs", coverage.programs},
                    {"share_of_corpus", share_of_corpus(summary)},
                    {"features", coverage.features},
                    {"features_kept", coverage.features_kept},
                    {"features_only_in_failures", coverage.features_of_failures},
                    {"executed", coverage.executed},
                    {"seconds", summary.seconds}});
}

}  // namespace warpdiff
