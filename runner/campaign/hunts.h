#pragma once

#include <string>
#include <vector>

#include "corpus/triage/knowledge.h"
#include "runner/campaign/campaign.h"

namespace warpdiff {

// A line of a campaign's work that has batches of its own: the comparison of the ordinary builds, or one build against
// the interpreter.
struct Hunt {
  std::string name;                  // "G,O3" or "raw-ptx".
  const BuildMode* build = nullptr;  // Null for the ordinary builds.
  int weight = 0;
  GenerationOptions generation;
  std::vector<const SourceInfo*> sources;
  std::vector<const BuildMode*> builds;  // Each batch goes to all of them.

  // Hunts of the ordinary builds share their walks through lists, and give an empty name.
  [[nodiscard]] std::string walker() const { return build != nullptr ? name : ""; }
};

// For options whose testbeds are alike. That of the ordinary builds is first. InputError if a build that
// was named cannot take the strategies or features.
std::vector<Hunt> hunts_of(const CampaignOptions& options);

// What triage needs to know of the table's.
std::vector<HuntedBuild> hunted_builds_in(const BuildTable& table);

}  // namespace warpdiff
