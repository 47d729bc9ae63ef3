#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "corpus/record/bug.h"
#include "corpus/record/standing.h"
#include "corpus/store/campaign_folder.h"
#include "reports/ranking.h"

namespace warpdiff {

// One bug as it is listed, under the announcement that names it.
struct BugSummary : Announcement {
  Bug record = {};
  std::vector<std::string> aliases = {};
  std::vector<std::string> related = {};  // Ids of bugs that merely look like it.
  Merits merits = {};
  size_t rank = 0;                                  // From 1.
  std::vector<std::filesystem::path> folders = {};  // Absolute; one for each announcement.
  std::vector<SettingStanding> standings = {};
  ToolkitHistory toolkits = {};

  // Whether G or O3 shows any of its cases.
  [[nodiscard]] bool is_in_plain_cuda() const;
  // Its reduced program.
  [[nodiscard]] Program program() const;
};

// All the runs on one host in one setting.
struct HostSummary {
  std::string host;
  Setting setting;
  size_t runs = 0;
  size_t running = 0;
  size_t killed = 0;  // They fell silent without ending.
  int64_t last_heard = 0;
  uint64_t peak_memory = 0;
  uint64_t programs = 0;
  uint64_t hits = 0;
  uint64_t flaky = 0;
  uint64_t dropped = 0;  // Hits, by releases that did that.
  Counts health;
};

// One or more whole campaigns, as `fuzz` and `report` tell them.
struct Summary {
  std::vector<std::filesystem::path> campaigns;  // Absolute.
  Tally tally;
  std::vector<BugSummary> findings;        // By rank.
  std::vector<BugSummary> not_for_filing;  // See Explanation.
  std::vector<HostSummary> sites;
  std::vector<std::string> toolkits;                     // All that were tried, oldest first.
  size_t left_out = 0;                                   // Findings that were not selected.
  uint64_t inherited_hits = 0;                           // Of other campaigns' bugs.
  std::optional<std::vector<std::string>> new_findings;  // For `fuzz`: those that this run was the first to see.
  size_t pending_hits = 0;
  size_t corpus = 0;  // Programs.
};

// Campaigns merge as if they had run side by side. A folder that is named twice counts once.
Summary summarise(std::span<const CampaignFolder> folders);
Summary summarise(const CampaignFolder& folder);

// The strategy whose programs have that origin. Empty for a file or a known case.
std::string strategy_of(std::string_view origin);

// By feature.
Counts count_findings(const Summary& summary);
// Of the sweep's pairs, up to 1.
double share_of_pairs(const Tally& tally);
// Those that the interpreter found undefined, and that were therefore never compiled.
double share_of_invalid_mutants(const Tally& tally);

std::string summary_text(const Summary& summary);
std::string summary_json(const Summary& summary);

// For each feature: programs generated, programs interpreted, findings.
std::string features_text(const Summary& summary);

}  // namespace warpdiff
