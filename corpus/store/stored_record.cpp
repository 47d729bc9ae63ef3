#include "corpus/store/stored_record.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/store/files.h"
#include "corpus/store/finding_folder.h"
#include "corpus/store/first_format.h"
#include "corpus/store/journal.h"
#include "corpus/store/record_json.h"
#include "corpus/triage/naming.h"
#include "generator/embedded.h"
#include "generator/input_error.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

using PatternFiles = std::map<std::string, std::vector<fs::path>>;

Announcement read_as_written(const fs::path& folder, const PatternFiles& patterns, Ledger& ledger, const Warn& warn) {
  Announcement announcement = read_announcement(folder);
  read_unless_damaged(folder / kBugRecordFile, warn, [&](const nlohmann::json& record) {
    read_into(ledger, record);
    announcement.case_id = record.at("case");
  });
  if (ledger.cases().contains(announcement.case_id)) return announcement;
  const auto files = patterns.find(announcement.id);
  try {
    announcement.case_id = add_first_format_cases(
        announcement, files == patterns.end() ? std::span<const fs::path>() : files->second, ledger, warn);
  } catch (const InputError& error) {
    warn(fmt::format("skipped {}", error.what()));
  }
  return announcement;
}

// Adds the folder's cases, sightings and links, but not its announcement.
Announcement read_finding(const fs::path& folder, const PatternFiles& patterns, Ledger& ledger, const Warn& warn) {
  Announcement announcement = read_as_written(folder, patterns, ledger, warn);
  const auto shown = ledger.cases().find(announcement.case_id);
  if (announcement.has_old_wording && shown != ledger.cases().end())
    reword(announcement, reduced_program_of(announcement, *shown->second), *shown->second);
  return announcement;
}

void add_findings(std::span<const fs::path> folders, const PatternFiles& patterns, Ledger& ledger, const Warn& warn) {
  std::vector<Announcement> announcements;
  for (const fs::path& folder : folders) {
    try {
      announcements.push_back(read_finding(folder, patterns, ledger, warn));
    } catch (const InputError& error) {
      warn(fmt::format("skipped {}", error.what()));
    }
  }
  std::ranges::stable_sort(announcements, {}, &Announcement::first_seen_seconds);
  for (const Announcement& announcement : announcements) ledger.add(announcement);
}

void add_finding_folders(const fs::path& folder, std::vector<fs::path>& found) {
  if (is_finding_folder(folder)) found.push_back(folder);
  for (const fs::path& entry : entries_of(folder)) {
    // A link may lead round in a circle.
    if (!fs::is_symlink(entry)) {
      add_finding_folders(entry, found);
    } else if (is_finding_folder(entry)) {
      found.push_back(entry);
    }
  }
}

// Those of the campaign whose findings/ this is.
PatternFiles patterns_beside(const fs::path& findings) {
  const fs::path campaign = fs::canonical(findings).parent_path();
  return CampaignFolder::is_campaign(campaign) ? pattern_files_in(campaign) : PatternFiles();
}

Ledger read_catalogue() {
  Ledger ledger;
  std::vector<Announcement> aliases;
  for (const auto& [path, text] : embedded_files()) {
    if (!path.starts_with("reports/findings/") || !path.ends_with(kBugRecordFile)) continue;
    const nlohmann::json record = nlohmann::json::parse(text);
    read_into(ledger, record);
    const std::string finding = fs::path(path).replace_filename(kAnnouncementFile);
    auto announcement = nlohmann::json::parse(embedded_text(finding)).get<Announcement>();
    announcement.case_id = record.at("case");
    const Case& shown = *ledger.cases().at(announcement.case_id);
    if (announcement.has_old_wording) reword(announcement, reduced_program_of(announcement, shown), shown);
    if (path.find("/also/") == std::string::npos) {
      ledger.add(announcement);
    } else {
      aliases.push_back(std::move(announcement));
    }
  }
  // The first announcement names a bug.
  for (const Announcement& alias : aliases) ledger.add(alias);
  return ledger;
}

}  // namespace

Ledger read_ledger(const CampaignFolder& campaign, std::span<const RunRecord> runs) {
  Ledger ledger;
  for (const JournalEntry& entry : Journal(campaign).catch_up()) ledger.add(entry.news);
  add_filed(campaign, runs, ledger);
  return ledger;
}

void add_filed(const CampaignFolder& campaign, std::span<const RunRecord> runs, Ledger& ledger) {
  add_findings(entries_of(campaign.root() / CampaignFolder::folder_of("")), pattern_files_in(campaign.root()), ledger,
               campaign.warn());
  add_first_format_sightings(runs, ledger);
}

Bug read_bug(const fs::path& finding, const Warn& warn) {
  Ledger ledger;
  const PatternFiles patterns =
      fs::exists(finding / kBugRecordFile) ? PatternFiles() : patterns_beside(fs::canonical(finding).parent_path());
  const Announcement announcement = read_finding(finding, patterns, ledger, warn);
  ledger.add(announcement);
  // Some of its links may lead through cases that only the campaign has, so they are not followed anew.
  return {std::move(ledger)};
}

Ledger read_known(const fs::path& folder, const Warn& warn) {
  if (CampaignFolder::is_campaign(folder) || !fs::exists(folder)) {
    const CampaignFolder campaign = CampaignFolder::open(folder, warn);
    return read_ledger(campaign, campaign.runs());
  }
  std::vector<fs::path> findings;
  add_finding_folders(folder, findings);
  if (findings.empty()) {
    throw InputError(fmt::format("{}: not a campaign folder, and no finding is in it", folder.string()));
  }
  Ledger ledger;
  add_findings(findings, patterns_beside(fs::canonical(findings.front()).parent_path()), ledger, warn);
  return ledger;
}

const Ledger& catalogue() {
  static const Ledger ledger = read_catalogue();
  return ledger;
}

std::span<const Bug> catalogued_bugs() {
  static const std::vector<Bug> bugs = [] {
    std::vector<Bug> all = bugs_in(catalogue());
    std::erase_if(all, std::not_fn(&Bug::is_announced));
    return all;
  }();
  return bugs;
}

}  // namespace warpdiff
