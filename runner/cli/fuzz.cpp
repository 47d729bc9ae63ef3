#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <mutex>

#include "corpus/store/finding_folder.h"
#include "corpus/store/stored_record.h"
#include "reports/summary.h"
#include "runner/campaign/hunts.h"
#include "runner/campaign/interrupt.h"
#include "runner/cli/setup.h"
#include "runner/harness/device_runtime.h"
#include "runner/process/temporary_folder.h"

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

// Takes the hunted builds out of those that are compared. G alone beside them is only there to confirm.
void separate_hunted_builds(CampaignOptions& options) {
  std::vector<const BuildMode*> compared;
  for (const BuildMode* mode : options.testbeds.front().builds)
    (mode->is_hunted() ? options.hunted : compared).push_back(mode);
  if (options.hunted.empty()) return;
  const std::vector only_debug = {&options.testbeds.front().mode(kDebugBuild)};
  options.compares_builds = !compared.empty() && compared != only_debug;
  for (Testbed& testbed : options.testbeds) testbed.builds = options.compares_builds ? compared : only_debug;
}

void switch_off_refused_children(std::vector<Testbed>& testbeds) {
  if (!testbeds.front().gpu || !testbeds.front().toolkit.has_device_runtime()) return;
  const std::optional<std::string> why = why_gpu_refuses_children(testbeds.front());
  if (!why) return;
  warn("going on without child launches: " + *why);
  for (Testbed& testbed : testbeds) testbed.allows_children = false;
}

// A record tells toolkits apart only by their versions.
std::vector<Toolkit> other_toolkits(const Flags& flags, const Testbed& testbed) {
  std::vector<Toolkit> named;
  for (size_t index = 1; index < flags.toolkits.size(); ++index) {
    named.push_back(equip({.arch = testbed.arch, .gpu = testbed.gpu, .cuda_version = testbed.cuda_version},
                          open_toolkit(flags.toolkits[index]))
                        .toolkit);
  }
  std::vector<Toolkit> others;
  std::set<int> versions = {testbed.toolkit.version};
  for (const Toolkit& toolkit : flags.toolkits.empty() ? find_toolkits() : named) {
    if (testbed.gpu && why_driver_cannot_load(testbed.cuda_version, toolkit)) continue;
    if (versions.insert(toolkit.version).second) {
      others.push_back(toolkit);
    } else if (!flags.toolkits.empty()) {
      warn(
          fmt::format("--toolkit: {} is left out, as another is NVRTC {} too", toolkit.nvrtc.string(), toolkit.name()));
    }
  }
  return others;
}

void mention_newer_toolkit(const Toolkit& used, const std::vector<Toolkit>& others) {
  std::string newest = used.name();
  for (const auto& [id, sightings] : catalogue().sightings()) {
    for (const Sighting& sighting : sightings) newest = std::max(newest, sighting.setting.toolkit, is_older);
  }
  std::string remedy = "`scripts/fetch-nvrtc latest` gets the newest, for --toolkit";
  for (const Toolkit& toolkit : others) {
    if (is_older(toolkit.name(), newest)) continue;
    newest = toolkit.name();
    remedy = "to hunt on it, give --toolkit " + toolkit.root.string() + " first";
  }
  if (newest == used.name()) return;
  warn(fmt::format("NVRTC {} exists, and may no longer have the bugs of {}; {}", newest, used.name(), remedy));
}

}  // namespace

ExitStatus fuzz_command(const Flags& flags) {
  catch_interrupts();
  require_temporary_folder();
  CampaignOptions options = {
      .jobs = jobs_from(flags),
      .hunts_by_default = flags.builds.empty(),
      .generation = generation_options(flags.profile, flags.features, kDefaultTarget, flags.size),
      .generation_for =
          [&](const Target& target) { return generation_options(flags.profile, flags.features, target, flags.size); },
      .sources = sources_for(flags.strategies, !flags.profile.empty() || flags.size > 0),
      .seconds = flags.seconds,
      .programs = flags.programs,
      .seed = flags.seed,
      .avoid = !flags.no_avoid,
      .not_avoided = {flags.not_avoided.begin(), flags.not_avoided.end()},
      .on_finding = flags.on_finding};
  options.known = known_from(flags);
  options.testbeds = testbeds_from(flags, Architectures::kEach);
  switch_off_refused_children(options.testbeds);
  // Features that a GPU or a build lacks are refused before the folder is made.
  for (const Testbed& testbed : options.testbeds) options.generation = options.generation_for(testbed.target());
  separate_hunted_builds(options);
  hunts_of(options);
  options.other_toolkits = other_toolkits(flags, options.testbeds.front());
  mention_newer_toolkit(options.testbeds.front().toolkit, options.other_toolkits);

  const CampaignFolder folder = CampaignFolder::open_or_create(flags.folder, warn_once());
  warn_of_unknown_ids(folder, options);
  const Labels new_bugs = run_campaign(folder, options);
  Summary summary = summarise(folder);
  std::vector<std::string>& new_findings = summary.new_findings.emplace();
  for (const BugSummary& bug : summary.findings) {
    if (std::ranges::any_of(new_bugs, [&](const std::string& id) { return bug.record.has_id(id); }))
      new_findings.push_back(bug.id);
  }
  std::cout << (flags.json ? summary_json(summary) : summary_text(summary));
  return (flags.fail_on == "new" ? new_findings.empty() : summary.findings.empty()) ? kNoFinding : kFinding;
}

}  // namespace warpdiff
