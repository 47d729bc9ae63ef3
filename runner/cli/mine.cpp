#include <fmt/format.h>

#include <iostream>
#include <ranges>
#include <utility>

#include "corpus/stopwatch.h"
#include "generator/input_error.h"
#include "reports/suite/mining_summary.h"
#include "reports/suite/project.h"
#include "runner/cli/replay_suite.h"
#include "runner/cli/setup.h"
#include "runner/machine_error.h"
#include "runner/process/temporary_folder.h"
#include "runner/suite/bug_tests.h"
#include "runner/suite/expectations.h"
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

// The campaigns' segments that hold programs, one at a time.
class CorpusStream {
 public:
  explicit CorpusStream(std::span<const CampaignFolder> campaigns) {
    for (const CampaignFolder& campaign : campaigns) readers_.emplace_back(campaign.root(), warn);
    next();
  }

  // Of the segment that comes next.
  [[nodiscard]] std::optional<CoverageKey> coverage_key() const {
    return ahead_ ? std::optional(ahead_->coverage_key) : std::nullopt;
  }

  std::optional<Segment> next() {
    std::optional<Segment> segment;
    while (!readers_.empty() && (!segment || segment->entries.empty())) {
      segment = readers_.front().next();
      if (!segment) readers_.erase(readers_.begin());
    }
    return std::exchange(ahead_, std::move(segment));
  }

 private:
  std::vector<CorpusReader> readers_;
  std::optional<Segment> ahead_;
};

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

Arch arch_of(const std::vector<BugSummary>& bugs, const std::optional<CoverageKey>& corpus_key) {
  if (!bugs.empty()) return bugs.front().setting.arch;
  return corpus_key ? corpus_key->arch : kDefaultTarget.arch;
}

// Each toolkit and architecture that the campaigns tried, that the suite has a list for, or that was named.
std::vector<Setting> settings_to_list(const Summary& campaigns, const SuiteFolder& suite,
                                      std::span<const Toolkit> named) {
  std::set<std::pair<std::string, Arch>> all;
  const auto add = [&](const Setting& setting) {
    if (!setting.toolkit.empty()) all.emplace(setting.toolkit, setting.arch);
  };
  for (const HostSummary& site : campaigns.sites) add(site.setting);
  for (const BugSummary& bug : campaigns.findings) {
    for (const auto& [id, sightings] : bug.record.sightings())
      std::ranges::for_each(sightings, add, &Sighting::setting);
  }
  std::ranges::for_each(suite.listed_settings(), add);
  for (const Toolkit& toolkit : named) add({toolkit.name(), suite.arch()});
  std::vector<Setting> settings;
  for (const auto& [toolkit, arch] : all) settings.push_back({toolkit, arch});
  return settings;
}

// With the toolkit of that version that was named, or else one that is installed.
std::vector<Testbed> testbeds_to_try(const Setting& setting, std::vector<Toolkit> toolkits, Flags flags) {
  if (std::ranges::count(toolkits, setting.toolkit, &Toolkit::name) == 0) toolkits = find_toolkits();
  const auto toolkit = std::ranges::find(toolkits, setting.toolkit, &Toolkit::name);
  if (toolkit == toolkits.end()) throw MachineError("that toolkit was not found; name it with --toolkit");
  flags.toolkits = {toolkit->nvrtc};
  flags.arch = setting.arch.name();
  return testbeds_from(flags);
}

ListSummary make_list(const Setting& setting, const std::vector<Toolkit>& named, const Flags& flags,
                      std::span<const BugSummary> bugs, SuiteFolder& suite) {
  std::vector<Testbed> testbeds;
  std::string obstacle;
  try {
    if (suite.has_new_files()) testbeds = testbeds_to_try(setting, named, flags);
  } catch (const std::runtime_error& error) {
    obstacle = error.what();
  }
  ListSummary summary = list_failures(setting, testbeds, jobs_from(flags), bugs, suite, warn);
  if (testbeds.empty()) std::ranges::fill(summary.not_tried | std::views::values, obstacle);
  if (!summary.not_tried.empty()) warn(not_tried_text(summary));
  return summary;
}

}  // namespace

ExitStatus mine_command(const Flags& flags) {
  const Stopwatch spent;
  require_temporary_folder();
  const MiningOrder order = order_from(flags);
  std::vector<CampaignFolder> campaigns;
  for (const std::string& folder : flags.targets) campaigns.push_back(CampaignFolder::open(folder, warn));
  std::vector<Toolkit> named;
  for (const std::string& path : flags.toolkits) named.push_back(open_toolkit(path));
  const Summary found = summarise(campaigns);
  const std::vector<BugSummary>& bugs = found.findings;
  CorpusStream corpus(order.wants(Verdict::kAgree) ? campaigns : std::span<const CampaignFolder>());
  const std::optional<CoverageKey> corpus_key = corpus.coverage_key();
  SuiteFolder suite = SuiteFolder::open_or_plan(flags.output, arch_of(bugs, corpus_key));
  const std::vector<Testbed> testbeds = corpus_key ? testbeds_to_measure(flags, *corpus_key) : std::vector<Testbed>{};

  const size_t earlier = suite.mined().size();
  suite.furnish(project_files());
  const std::vector<Setting> settings = settings_to_list(found, suite, named);
  suite.start_lists(settings);
  std::optional<Harness> harness;
  add_bug_tests(bugs, order, suite, warn, [&]() -> Harness& {
    return harness ? *harness : harness.emplace(equip({.arch = suite.arch()}, toolkit_from(flags)));
  });
  const MinedCoverage coverage =
      corpus_key ? add_passing_tests([&] { return corpus.next(); }, order, testbeds, jobs_from(flags), suite, warn)
                 : MinedCoverage();
  std::vector<ListSummary> lists;
  Names needing_spares;
  for (const Setting& setting : settings) {
    needing_spares.merge(lists.emplace_back(make_list(setting, named, flags, bugs, suite)).needing_spares);
  }
  suite.drop_spares_except_of(needing_spares);
  // Only now, so that the tests of a mining that was killed are still new to the next, and get tried.
  suite.save();
  MiningSummary summary = summarise_mining(suite, earlier, coverage, spent.seconds());
  summary.lists = std::move(lists);
  std::cout << (flags.json ? mining_json(summary) : mining_text(summary));
  return kNoFinding;
}

}  // namespace warpdiff
