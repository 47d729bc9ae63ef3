#include <fmt/format.h>

#include <iostream>

#include "corpus/stopwatch.h"
#include "generator/input_error.h"
#include "reports/suite/mining_summary.h"
#include "reports/suite/project.h"
#include "runner/cli/replay_suite.h"
#include "runner/cli/setup.h"
#include "runner/suite/bug_tests.h"
#include "runner/suite/passing_tests.h"

namespace warpdiff {
namespace {

Verdict verdict_to_select(const std::string& name) {
  const std::span choices = std::span(kVerdictNames).first(static_cast<size_t>(Verdict::kHang) + 1);
  const auto found = std::ranges::find(choices, name);
  if (found == choices.end())
    throw InputError(fmt::format("--verdict: \"{}\" is not one of {}", name, fmt::join(choices, ", ")));
  const auto verdict = static_cast<Verdict>(found - choices.begin());
  return is_pass(verdict) ? Verdict::kAgree : verdict;
}

MiningOrder order_from(const Flags& flags) {
  MiningOrder order = {.features = parse_switches(flags.features),
                       .covering = flags.covering,
                       .most_tests = flags.most_tests.value_or(SIZE_MAX),
                       .effort = flags.effort.value_or(kDefaultEffort)};
  for (const std::string& name : flags.verdicts) order.verdicts.push_back(verdict_to_select(name));
  return order;
}

std::vector<Segment> corpus_of(const std::vector<CampaignFolder>& campaigns) {
  std::vector<Segment> corpus;
  for (const CampaignFolder& campaign : campaigns) {
    CorpusReader reader(campaign.root(), warn);
    while (std::optional<Segment> segment = reader.next()) {
      if (!segment->entries.empty()) corpus.push_back(std::move(*segment));
    }
  }
  return corpus;
}

// They build as the corpus was built, unless the flags or the machine say otherwise.
std::vector<Testbed> testbeds_to_measure(Flags flags, const CoverageKey& coverage_key) {
  flags.builds = {coverage_key.build};
  std::vector<Testbed> testbeds = testbeds_for_suite(flags, coverage_key.arch);
  if (const Testbed& testbed = testbeds.front();
      testbed.toolkit.name() != coverage_key.toolkit || testbed.arch.number != coverage_key.arch) {
    warn(fmt::format("the corpus is of NVRTC {} for sm_{}; measuring its features anew with {} for {}",
                     coverage_key.toolkit, coverage_key.arch, testbed.toolkit.name(), testbed.arch.name()));
  }
  return testbeds;
}

Arch arch_of(const std::vector<BugSummary>& bugs, const std::vector<Segment>& corpus) {
  if (!bugs.empty()) return bugs.front().setting.arch;
  return corpus.empty() ? kDefaultTarget.arch : corpus.front().coverage_key.arch;
}

}  // namespace

ExitStatus mine_command(const Flags& flags) {
  const Stopwatch spent;
  const MiningOrder order = order_from(flags);
  std::vector<CampaignFolder> campaigns;
  for (const std::string& folder : flags.targets) campaigns.push_back(CampaignFolder::open(folder, warn));
  const std::vector<BugSummary> bugs = summarise(campaigns).findings;
  std::vector<Segment> corpus = order.wants(Verdict::kAgree) ? corpus_of(campaigns) : std::vector<Segment>{};
  SuiteFolder suite = SuiteFolder::open_or_plan(flags.output, arch_of(bugs, corpus));
  const std::vector<Testbed> testbeds =
      corpus.empty() ? std::vector<Testbed>{} : testbeds_to_measure(flags, corpus.front().coverage_key);

  const size_t earlier = suite.mined().size();
  suite.furnish(project_files());
  std::optional<Harness> harness;
  add_bug_tests(bugs, order, suite, warn, [&]() -> Harness& {
    return harness ? *harness : harness.emplace(equip({.arch = suite.arch()}, toolkit_from(flags)));
  });
  suite.save();
  MinedCoverage coverage;
  if (!corpus.empty()) {
    coverage = add_passing_tests(std::move(corpus), order, testbeds, jobs_from(flags), suite, warn);
    suite.save();
  }
  const MiningSummary summary = summarise_mining(suite, earlier, coverage, spent.seconds());
  std::cout << (flags.json ? mining_json(summary) : mining_text(summary));
  return kNoFinding;
}

}  // namespace warpdiff
