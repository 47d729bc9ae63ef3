#pragma once

#include "corpus/mine/order.h"
#include "corpus/mine/suite_folder.h"
#include "reports/suite/test_file.h"
#include "reports/summary.h"
#include "runner/harness/harness.h"

namespace warpdiff {

// For a test of that program in that build.
TestSettings settings_for(const Program& program, const Neighbours& neighbours, const BuildMode& mode);

bool has_test_of(const BugSummary& bug, const MinedTest& test);

// Gives each bug a test unless the suite has had one, and adds the cases that the test lacks. A damaged finding is
// named through `warn` and skipped. Only a test that holds PTX needs the harness.
void add_bug_tests(std::span<const BugSummary> bugs, const MiningOrder& order, SuiteFolder& suite, const Warn& warn,
                   const std::function<Harness&()>& harness, const BuildTable& table = standard_builds());

}  // namespace warpdiff
