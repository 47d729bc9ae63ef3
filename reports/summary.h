#pragma once

#include <string>
#include <vector>

#include "corpus/store/campaign_folder.h"

namespace warpdiff {

// A whole campaign, as `fuzz` and `report` tell it.
struct Summary {
  Tally tally;
  std::vector<FindingRecord> findings;
  size_t pending_hits = 0;
};

Summary summarise(const CampaignFolder& folder);

// A finding that was saved just before a kill may not have been counted yet.
uint64_t hits_of(const Summary& summary, const FindingRecord& finding);
uint64_t findings_with(const Summary& summary, const FeatureInfo& feature);
// Of the sweep's pairs, up to 1.
double share_of_pairs(const Tally& tally);

std::string summary_text(const Summary& summary);
std::string summary_json(const Summary& summary);

// For each feature: programs generated, programs interpreted, findings.
std::string features_text(const Summary& summary);

std::string patterns_text(const std::vector<KnownBug>& forms);
std::string patterns_json(const std::vector<KnownBug>& forms);

}  // namespace warpdiff
