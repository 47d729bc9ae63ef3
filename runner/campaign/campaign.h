#pragma once

#include <optional>
#include <vector>

#include "corpus/record/ledger.h"
#include "corpus/store/campaign_folder.h"
#include "runner/campaign/sources.h"
#include "runner/harness/testbed.h"

namespace warpdiff {

struct CampaignOptions {
  std::vector<Testbed> testbeds;  // One for each GPU, or one that only compiles.
  int jobs = 1;
  bool compares_builds = true;           // The testbeds' own. If not, they only confirm what the hunted ones show.
  std::vector<const BuildMode*> hunted;  // Each gets batches of its own.
  bool hunts_by_default = false;         // Instead, those that suit each testbed.
  std::vector<Toolkit> other_toolkits;   // Each bug is tried on them too.
  GenerationOptions generation;
  std::function<GenerationOptions(const Target&)> generation_for;  // If set, makes it for each architecture.
  std::vector<const SourceInfo*> sources;
  std::optional<double> seconds;  // With neither limit, it runs until interrupted.
  std::optional<uint64_t> programs;
  std::optional<uint64_t> seed;  // Otherwise it goes on from the folder's other runs, or starts anywhere.
  Ledger known;                  // Bugs that are avoided, and not announced.
  bool avoid = true;
  Labels not_avoided;
  std::string on_finding;  // A shell command.
};

// Fuzzes and examines hits until a limit or an interrupt. Everything ends up in the folder, which other processes may
// be using too. A stop that cannot wait abandons this process's children for good.
// Gives an id of each bug that was first seen in this run.
Labels run_campaign(const CampaignFolder& folder, const CampaignOptions& options);

}  // namespace warpdiff
