#pragma once

#include "corpus/mine/order.h"
#include "corpus/mine/suite_folder.h"
#include "corpus/store/campaign_folder.h"
#include "reports/suite/test_file.h"
#include "runner/compile/modes.h"

namespace warpdiff {

// For a test of that program in that build.
TestSettings settings_for(const Program& program, const Neighbours& neighbours, const BuildMode& mode);

// Adds a test for each of the campaign's findings that the suite has never had, and lists it as an expected failure.
// A damaged finding is named through `warn` and skipped.
void add_bug_tests(const CampaignFolder& campaign, const std::vector<FindingRecord>& findings, const MiningOrder& order,
                   SuiteFolder& suite, const CampaignFolder::Warn& warn);

}  // namespace warpdiff
