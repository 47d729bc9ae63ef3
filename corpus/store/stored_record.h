#pragma once

#include <filesystem>
#include <span>

#include "corpus/record/bug.h"
#include "corpus/store/campaign_folder.h"

// Reads the record of bugs, of any format. A damaged file is named through `warn` and skipped.
namespace warpdiff {

// All that a campaign's folder says. Only the findings that have their folders are announced, in the order found.
Ledger read_ledger(const CampaignFolder& campaign, std::span<const RunRecord> runs);
// The part of that which follows the journal, for a run, which reads the journal itself.
void add_filed(const CampaignFolder& campaign, std::span<const RunRecord> runs, Ledger& ledger);

// The bug of one finding's folder. InputError if its finding.json cannot be read.
Bug read_bug(const std::filesystem::path& finding, const Warn& warn);

// A campaign, a finding, or a folder with findings anywhere in it. InputError if it is none of these.
Ledger read_known(const std::filesystem::path& folder, const Warn& warn);

// The findings of reports/findings/, which are built into the program.
const Ledger& catalogue();
std::span<const Bug> catalogued_bugs();

}  // namespace warpdiff
