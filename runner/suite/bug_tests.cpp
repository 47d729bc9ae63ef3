#include "runner/suite/bug_tests.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/reduce/reduce.h"
#include "corpus/store/finding_folder.h"
#include "generator/input_error.h"
#include "generator/ir/usage.h"
#include "reports/reproducer.h"
#include "reports/suite/project.h"
#include "runner/harness/reproduce.h"

namespace warpdiff {
namespace {

std::string bug_test(const BugSummary& bug, const Case& shown) {
  const Program& program = shown.witness ? *shown.witness : shown.program;
  if (!specimen_of(program)) throw InputError("its program has no one right answer");
  TestSettings settings = settings_for(program, shown.neighbours, mode_named(shown.failure.build));
  settings.verdict = shown.failure.outcome.verdict;
  // Only the finding's own kernel has been tried with nvcc.
  settings.through_nvrtc = bug.shown_by != kNvccReproducer || !shown.id.empty();
  settings.tries = tries_for(shown.rate, shown.failure);
  return write_test(bug_test_comment(bug, program), settings, program, shown.neighbours);
}

bool has_test_of(const BugSummary& bug, const MinedTest& test) {
  const bool has_id = test.bug == bug.id || bug.record.has_id(test.bug);
  // An id of the first format may be another bug's too.
  return has_id && (test.cases.empty() || std::ranges::any_of(bug.record.cases(), [&](const auto& one) {
                      return test.cases.contains(one.first);
                    }));
}

void add_bug_test(const BugSummary& bug, const MiningOrder& order, SuiteFolder& suite) {
  if (!bug.record.cases().contains(bug.case_id)) throw InputError("its programs are lost");
  const auto is_its = [&](const MinedTest& test) { return has_test_of(bug, test); };
  if (std::ranges::none_of(suite.mined(), is_its) && suite.mined().size() < order.most_tests) {
    const std::filesystem::path& folder = bug.folders.front();
    const Case reduced = {read_reduced(folder), bug.failure, {}, bug.rate, read_neighbours(folder, bug.position)};
    if (!order.wants(reduced.program)) return;
    std::string name = bug_test_name(bug);
    if (std::ranges::count(suite.mined(), name, &MinedTest::name) > 0) name += "-" + bug.case_id.substr(0, 4);
    suite.add({.name = name, .bug = bug.id, .cases = {bug.case_id}}, bug_test(bug, reduced));
  }
  for (MinedTest& test : suite.mined()) {
    if (!is_its(test)) continue;
    test.aliases.insert(bug.aliases.begin(), bug.aliases.end());
    Labels kernels = {bug.record.cases().at(bug.case_id)->kernel};
    for (const auto& [id, one] : bug.record.cases()) {
      if (kernels.insert(one->kernel).second && !test.cases.contains(id)) suite.add_case(test, id, bug_test(bug, *one));
    }
    for (const auto& [setting, standing] : bug.standings) {
      if (standing == Standing::kPresent) suite.expect_failure(test, setting.toolkit, setting.arch);
    }
  }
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

void add_bug_tests(std::span<const BugSummary> bugs, const MiningOrder& order, SuiteFolder& suite, const Warn& warn) {
  for (const BugSummary& bug : bugs) {
    try {
      if (order.wants(bug.failure.outcome.verdict)) add_bug_test(bug, order, suite);
    } catch (const InputError& error) {
      warn(fmt::format("skipped {}: {}", bug.id, error.what()));
    }
  }
}

}  // namespace warpdiff
