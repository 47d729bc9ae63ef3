#include <algorithm>
#include <iostream>

#include "reports/summary.h"
#include "runner/campaign/campaign.h"
#include "runner/campaign/interrupt.h"
#include "runner/cli/setup.h"

namespace warpdiff {
namespace {

// Only a warning, because ids are stable: this campaign may yet find that bug.
void warn_of_unknown_ids(const CampaignFolder& folder, const CampaignOptions& options) {
  for (const std::string& id : options.not_avoided) {
    const auto has_it = [&](const CampaignFolder& one) {
      return is_finding_folder(one.root() / CampaignFolder::folder_of(id));
    };
    if (!has_it(folder) && std::ranges::none_of(options.known, has_it))
      warn("--allow: no finding so far has the id " + id);
  }
}

}  // namespace

ExitStatus fuzz_command(const Flags& flags) {
  CampaignOptions options = {.jobs = jobs_from(flags),
                             .generation = generation_options(flags.profile, flags.features),
                             .sources = sources_for(flags.strategies, !flags.profile.empty()),
                             .seconds = flags.seconds,
                             .programs = flags.programs,
                             .seed = flags.seed,
                             .avoid = !flags.no_avoid,
                             .not_avoided = {flags.not_avoided.begin(), flags.not_avoided.end()}};
  for (const std::string& known : flags.known) options.known.push_back(CampaignFolder::open(known, warn));
  options.rigs = rigs_from(flags);
  options.generation = generation_options(flags.profile, flags.features, options.rigs.front().target());

  const CampaignFolder folder = CampaignFolder::open_or_create(flags.folder, warn);
  warn_of_unknown_ids(folder, options);
  catch_interrupts();
  run_campaign(folder, options);
  const Summary summary = summarise(folder);
  std::cout << (flags.json ? summary_json(summary) : summary_text(summary));
  return summary.findings.empty() ? kNoFinding : kFinding;
}

}  // namespace warpdiff
