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

using TestWriter = std::function<std::string(const BugSummary&, const Case&)>;

std::string ptx_of(const Program& program, const Neighbours& neighbours, const BuildMode& mode, Harness& harness) {
  CompileRequest request = request_for(neighbours.around(program));
  request.mode = &mode;
  request.ptx_only = true;
  CompileResult compiled = harness.compiler().compile(request);
  if (compiled.ptx.empty()) throw InputError("this toolkit makes no PTX of it: " + compiled.signature);
  return std::move(compiled.ptx);
}

std::string bug_test(const BugSummary& bug, const Case& shown, const BuildMode& mode,
                     const std::function<Harness&()>& harness) {
  const Program& program = shown.witness ? *shown.witness : shown.program;
  if (!specimen_of(program)) throw InputError("the reference interpreter gives no one right answer for its program");
  TestSettings settings = settings_for(program, shown.neighbours, mode);
  settings.verdict = shown.failure.outcome.verdict;
  // Only the finding's own kernel has been tried with nvcc.
  settings.through_nvrtc = !mode.uses(Tool::kNvcc) && (bug.shown_by != kNvccReproducer || !shown.id.empty());
  settings.tries = tries_for(shown.rate, shown.failure);
  std::vector<std::string> comment = bug_test_comment(bug, program);
  if (mode.steps.front().is_tested) return write_test(comment, settings, program, shown.neighbours);
  comment.emplace_back(
      "Its kernel is PTX, which the asm statement hands to ptxas. It builds only through CTest or replay.");
  return write_test(comment, settings, program, shown.neighbours, ptx_of(program, shown.neighbours, mode, harness()));
}

bool is_worth_a_test(const std::string& case_id, const Bug& bug) {
  return std::ranges::all_of(bug.sightings_of(case_id), [](const Sighting& sighting) {
    return !sighting.evidence || is_for_filing(sighting.evidence->stage);
  });
}

// Its threads were cut down where it was found. Other toolkits were tried on all of them, and may fail only on the
// rest.
bool may_need_all_inputs(const Case& one, const BugSummary& bug) {
  const bool is_cut_down = one.witness ? *one.witness != one.program : one.id == bug.case_id;
  const auto& sightings = bug.record.sightings_of(one.id);
  return is_cut_down && one.failure.needs_running() && std::ranges::any_of(sightings, [&](const Sighting& sighting) {
           return is_bug(sighting.outcome.verdict) && !sighting.setting.builds_like(sightings.front().setting);
         });
}

void add_bug_test(const BugSummary& bug, const MiningOrder& order, SuiteFolder& suite, const TestWriter& write) {
  if (!bug.record.cases().contains(bug.case_id)) throw InputError("its programs are lost");
  const auto is_its = [&](const MinedTest& test) { return has_test_of(bug, test); };
  if (std::ranges::none_of(suite.mined(), is_its) && suite.mined().size() < order.most_tests) {
    const std::filesystem::path& folder = bug.folders.front();
    const Case reduced = {read_reduced(folder), bug.failure, {}, bug.rate, read_neighbours(folder, bug.position)};
    if (!order.wants(reduced.program)) return;
    std::string name = bug_test_name(bug);
    if (std::ranges::count(suite.mined(), name, &MinedTest::name) > 0) name += "-" + bug.case_id.substr(0, 4);
    suite.add({.name = name, .bug = bug.id, .cases = {bug.case_id}}, write(bug, reduced));
  }
  for (MinedTest& test : suite.mined()) {
    if (!is_its(test)) continue;
    test.aliases.insert(bug.aliases.begin(), bug.aliases.end());
    std::vector<Case> given;
    if (!suite.new_files_of(test.name).empty()) given.push_back(*bug.record.cases().at(bug.case_id));
    for (const auto& [id, one] : bug.record.cases()) {
      if (!is_worth_a_test(id, bug.record) || test.cases.contains(id)) continue;
      suite.add_case(test, id, write(bug, *one));
      given.push_back(*one);
    }
    for (Case& one : given) {
      if (!may_need_all_inputs(one, bug)) continue;
      one.witness.reset();
      suite.add_spare(test, one.id, write(bug, one));
    }
  }
}

}  // namespace

bool has_test_of(const BugSummary& bug, const MinedTest& test) {
  const bool has_id = test.bug == bug.id || bug.record.has_id(test.bug);
  // An id of the first format may be another bug's too.
  return has_id && (test.cases.empty() || std::ranges::any_of(bug.record.cases(), [&](const auto& one) {
                      return test.cases.contains(one.first);
                    }));
}

TestSettings settings_for(const Program& program, const Neighbours& neighbours, const BuildMode& mode) {
  TestSettings settings = {.flags = nvcc_flags(mode, {}, linkage_of(neighbours.around(program))),
                           .needs = {.toolkit = mode.oldest_toolkit}};
  if (!mode.only_compiles()) {
    settings.flags.erase(settings.flags.begin());
    // So a script that knows no such build skips the test, unless the GPU is of the architecture that it is about.
    settings.needs.arch = mode.steps.front().arch.number;
  }
  if (mode.is_hunted()) settings.build = mode.name;
  for (const Program* part : neighbours.around(program)) settings.needs.raise_to(needs_of(*part));
  return settings;
}

void add_bug_tests(std::span<const BugSummary> bugs, const MiningOrder& order, SuiteFolder& suite, const Warn& warn,
                   const std::function<Harness&()>& harness, const BuildTable& table) {
  const TestWriter write = [&](const BugSummary& bug, const Case& shown) {
    return bug_test(bug, shown, table.named(shown.failure.build), harness);
  };
  for (const BugSummary& bug : bugs) {
    try {
      if (order.wants(bug.failure.outcome.verdict)) add_bug_test(bug, order, suite, write);
    } catch (const InputError& error) {
      warn(fmt::format("skipped {}: {}", bug.id, error.what()));
    }
  }
}

}  // namespace warpdiff
