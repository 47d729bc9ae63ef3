#include "runner/suite/bug_tests.h"

#include <fmt/format.h>

#include "generator/input_error.h"
#include "reports/suite/project.h"
#include "runner/harness/reproduce.h"

namespace warpdiff {
namespace {

void add_bug_test(const std::filesystem::path& folder, const FindingRecord& finding, const MiningOrder& order,
                  SuiteFolder& suite) {
  const Program reduced = read_reduced(folder);
  if (!order.wants(reduced)) return;
  if (!specimen_of(reduced)) throw InputError("its program has no one right answer");
  const Neighbours neighbours = read_neighbours(folder, finding.position);
  TestSettings settings = settings_for(reduced, neighbours, mode_named(finding.failure.build));
  settings.verdict = finding.failure.outcome.verdict;
  settings.through_nvrtc = finding.shown_by != kNvccReproducer;
  suite.add({.name = bug_test_name(finding), .bug = finding.id},
            write_test(bug_test_comment(finding, reduced), settings, reduced, neighbours));
}

}  // namespace

TestSettings settings_for(const Program& program, const Neighbours& neighbours, const BuildMode& mode) {
  TestSettings settings = {.flags = nvcc_flags(mode, 0, linkage_of(neighbours.around(program))),
                           .needs = {.toolkit = mode.oldest_toolkit}};
  std::erase_if(settings.flags, [](const std::string& flag) { return flag.starts_with("-arch="); });
  for (const Program* part : neighbours.around(program)) {
    const Target needs = needs_of(*part);
    settings.needs = {std::max(settings.needs.arch, needs.arch), std::max(settings.needs.toolkit, needs.toolkit)};
  }
  return settings;
}

void add_bug_tests(const CampaignFolder& campaign, const std::vector<FindingRecord>& findings, const MiningOrder& order,
                   SuiteFolder& suite, const CampaignFolder::Warn& warn) {
  for (const FindingRecord& finding : findings) {
    if (!order.wants(finding.failure.outcome.verdict)) continue;
    const std::filesystem::path folder = campaign.root() / CampaignFolder::folder_of(finding.id);
    const bool is_new = std::ranges::count(suite.mined(), finding.id, &MinedTest::bug) == 0;
    try {
      if (is_new && suite.mined().size() < order.most_tests) add_bug_test(folder, finding, order, suite);
      suite.expect_failure(finding.id, finding.setting.toolkit, finding.setting.arch);
    } catch (const InputError& error) {
      warn(fmt::format("skipped {}: {}", finding.id, error.what()));
    }
  }
}

}  // namespace warpdiff
