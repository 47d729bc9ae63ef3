#include <algorithm>
#include <iostream>
#include <mutex>

#include "reports/summary.h"
#include "runner/campaign/campaign.h"
#include "runner/campaign/interrupt.h"
#include "runner/cli/setup.h"

namespace warpdiff {
namespace {

// A campaign reads its folder again and again.
CampaignFolder::Warn warn_once() {
  return [said = std::make_shared<Labels>(), mutex = std::make_shared<std::mutex>()](const std::string& message) {
    const std::scoped_lock lock(*mutex);
    if (said->insert(message).second) warn(message);
  };
}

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
  for (const std::string& known : flags.known) options.known.push_back(CampaignFolder::open(known, warn));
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
