#pragma once

#include <optional>
#include <vector>

#include "corpus/store/campaign_folder.h"
#include "runner/campaign/sources.h"
#include "runner/lab/rig.h"

namespace warpdiff {

struct CampaignOptions {
  std::vector<Rig> rigs;  // One for each GPU, or one that only compiles.
  int jobs = 1;
  GenerationOptions generation;
  std::vector<const SourceInfo*> sources;
  std::optional<double> seconds;  // With neither limit, it runs until interrupted.
  std::optional<uint64_t> programs;
  std::optional<uint64_t> seed;  // Otherwise it goes on from the folder's last run, or starts anywhere.
  std::vector<CampaignFolder> known;
  bool avoid = true;
  Labels not_avoided;
};

// Fuzzes and examines hits until a limit or an interrupt. Everything ends up in the folder.
void run_campaign(const CampaignFolder& folder, const CampaignOptions& options);

}  // namespace warpdiff
