#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "corpus/record/ledger.h"
#include "corpus/store/campaign_folder.h"

// Format 1 kept a bug's programs in patterns/, new bugs in confirmed/, and what was fixed in the runs. Those files are
// read as cases, sightings and links where they stand, and are never changed.
namespace warpdiff {

// By id.
std::map<std::string, std::vector<std::filesystem::path>> pattern_files_in(const std::filesystem::path& campaign);

// Adds the finding's cases, and gives the id of the one that it was announced for: its reduced program, if no
// pattern says. InputError if that is needed and cannot be read.
std::string add_first_format_cases(const Announcement& announcement,
                                   std::span<const std::filesystem::path> pattern_files, Ledger& ledger,
                                   const Warn& warn);

// What those runs saw of the bugs that are announced in the ledger.
void add_first_format_sightings(std::span<const RunRecord> runs, Ledger& ledger);

// The bugs that were confirmed and have no folder, with their cases added to the ledger.
std::vector<Dossier> first_format_unfiled(const CampaignFolder& campaign, std::span<const RunRecord> runs,
                                          Ledger& ledger);

// The case that the finding was announced for, or else another of its pattern files. Null if they hold none.
// Gives the finding the stage that they name.
CaseRef first_format_case(const std::filesystem::path& campaign, Announcement& finding);

}  // namespace warpdiff
