#pragma once

#include "reports/suite/mining_summary.h"
#include "reports/summary.h"
#include "runner/harness/testbed.h"

namespace warpdiff {

// Tries what this mining has added to the suite, and puts what fails on the setting's list, which must exist. Where
// that cannot be done, as with no testbeds, what the campaigns saw of the bugs decides. Nothing older is run, so that
// its failures stay new.
ListSummary list_failures(const Setting& setting, std::span<const Testbed> testbeds, int jobs,
                          std::span<const BugSummary> bugs, SuiteFolder& suite, const Warn& warn);

}  // namespace warpdiff
