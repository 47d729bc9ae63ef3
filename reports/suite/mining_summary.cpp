#include "reports/suite/mining_summary.h"

#include <fmt/format.h>

#include "corpus/store/json_forms.h"

namespace warpdiff {
namespace {

double share_of_corpus(const MiningSummary& summary) {
  const size_t programs = summary.coverage.programs;
  return programs == 0 ? 0 : static_cast<double>(summary.passing_tests) / static_cast<double>(programs);
}

ListEntries unsure_among(ListEntries entries) {
  std::erase_if(entries, [](const auto& entry) { return entry.second.empty(); });
  return entries;
}

std::string lists_text(const MiningSummary& summary) {
  std::string text;
  for (const ListSummary& list : summary.lists) {
    text += fmt::format("{:15}{}: {} tried, {} not tried; {} added to {}, {} of them unsure\n",
                        "NVRTC " + list.setting.toolkit, list.setting.arch.name(), list.tried, list.not_tried.size(),
                        list.added.size(), list.list.string(), unsure_among(list.added).size());
  }
  return text;
}

nlohmann::json lists_json(const MiningSummary& summary) {
  nlohmann::json lists = nlohmann::json::array();
  for (const ListSummary& list : summary.lists) {
    lists.push_back({{"toolkit", list.setting.toolkit},
                     {"list", list.list.string()},
                     {"tried", list.tried},
                     {"not_tried", list.not_tried},
                     {"listed", list.added.size()},
                     {"unsure", unsure_among(list.added)}});
    lists.back().update(arch_keys(list.setting.arch));
  }
  return lists;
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

std::string not_tried_text(const ListSummary& summary) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const auto& [test, why] : summary.not_tried) by_reason[why].push_back(test);
  std::string text =
      fmt::format("not tried with NVRTC {} for {}:", summary.setting.toolkit, summary.setting.arch.name());
  for (const auto& [why, tests] : by_reason) {
    text += fmt::format("\n  {}{}: {}", tests.front(),
                        tests.size() > 1 ? fmt::format(" and {} more", tests.size() - 1) : "", why);
  }
  return text +
         "\n  A bug's test is listed as its campaigns saw it, or else as a guess. `replay --record` settles them.";
}

std::string mining_text(const MiningSummary& summary) {
  const MinedCoverage& coverage = summary.coverage;
  std::string text =
      fmt::format("Suite          {}\nBug tests      {} ({} new)\nPassing tests  {} ({} new)", summary.suite,
                  summary.bug_tests, summary.new_bug_tests, summary.passing_tests, summary.new_passing_tests);
  if (coverage.programs == 0) return text + "; no corpus program to choose from\n" + lists_text(summary);
  text += fmt::format(", {:.1f}% of the corpus's {} programs\nFeatures kept  {} of {}", 100 * share_of_corpus(summary),
                      coverage.programs, coverage.features_kept, coverage.features);
  if (coverage.features_of_failures > 0) {
    text += fmt::format("; {} of the rest are only in programs that fail", coverage.features_of_failures);
  }
  const bool is_unchecked = summary.new_passing_tests > 0 && !coverage.executed;
  return text + (is_unchecked ? "\nNothing was executed: the new passing tests are only known to compile.\n" : "\n") +
         lists_text(summary);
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
                    {"toolkits", lists_json(summary)},
                    {"seconds", summary.seconds}});
}

}  // namespace warpdiff
