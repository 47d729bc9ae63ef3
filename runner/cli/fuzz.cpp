#include <algorithm>
#include <iostream>
#include <mutex>

#include "corpus/store/finding_folder.h"
#include "reports/summary.h"
#include "runner/campaign/campaign.h"
#include "runner/campaign/interrupt.h"
#include "runner/cli/setup.h"

namespace warpdiff {
namespace {

// A campaign reads its folder again and again.
Warn warn_once() {
  return [said = std::make_shared<Labels>(), mutex = std::make_shared<std::mutex>()](const std::string& message) {
    const std::scoped_lock lock(*mutex);
    if (said->insert(message).second) warn(message);
  };
}

// Only a warning, because this campaign may yet find that bug.
void warn_of_unknown_ids(const CampaignFolder& folder, const CampaignOptions& options) {
  for (const std::string& id : options.not_avoided) {
    const bool is_known = std::ranges::count(options.known.announcements(), id, &Announcement::id) > 0;
    if (!is_known && !is_finding_folder(folder.root() / CampaignFolder::folder_of(id))) {
      warn("--allow: no finding so far has the id " + id);
    }
  }
}

}  // namespace

ExitStatus fuzz_command(const Flags& flags) {
  catch_interrupts();
  CampaignOptions options = {
      .jobs = jobs_from(flags),
      .generation = generation_options(flags.profile, flags.features),
      .generation_for = [&](const Target& target) { return generation_options(flags.profile, flags.features, target); },
      .sources = sources_for(flags.strategies, !flags.profile.empty()),
      .seconds = flags.seconds,
      .programs = flags.programs,
      .seed = flags.seed,
      .avoid = !flags.no_avoid,
      .not_avoided = {flags.not_avoided.begin(), flags.not_avoided.end()},
      .on_finding = flags.on_finding};
  options.known = known_from(flags);
  options.testbeds = testbeds_from(flags, Architectures::kEach);
  // Features that a GPU lacks are refused before the folder is made.
  for (const Testbed& testbed : options.testbeds) options.generation = options.generation_for(testbed.target());

  const CampaignFolder folder = CampaignFolder::open_or_create(flags.folder, warn_once());
  warn_of_unknown_ids(folder, options);
  run_campaign(folder, options);
  const Summary summary = summarise(folder);
  std::cout << (flags.json ? summary_json(summary) : summary_text(summary));
  return summary.findings.empty() ? kNoFinding : kFinding;
}

}  // namespace warpdiff
