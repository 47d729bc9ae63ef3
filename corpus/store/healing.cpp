#include "corpus/store/healing.h"

#include <fmt/format.h>

#include "corpus/store/finding_folder.h"
#include "corpus/store/first_format.h"
#include "corpus/store/journal.h"
#include "corpus/store/record_json.h"
#include "corpus/triage/naming.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

// A file that cannot be opened, or is of a newer format, is not for us to replace.
bool is_damaged(const fs::path& file) {
  try {
    if (file.extension() == ".wd") {
      const std::string text = read_file(file);
      try {
        parse(text, file.string());
      } catch (const InputError&) {
        return true;
      }
    } else if (file.filename() == kAnnouncementFile) {
      read_announcement(file.parent_path());
    } else if (file.filename() == kBugRecordFile) {
      read_record(file, [](const nlohmann::json& record) { record.at("case").get<std::string>(); });
    }
    return false;
  } catch (const InputError& error) {
    return dynamic_cast<const DamagedRecord*>(&error) != nullptr;
  }
}

class Healer {
 public:
  explicit Healer(const CampaignFolder& campaign) : quiet_(CampaignFolder::open(campaign.root(), keep_quiet)) {
    Ledger ledger;
    for (JournalEntry& entry : Journal(quiet_).catch_up()) {
      ledger.add(entry.news);
      if (entry.dossier) announced_.try_emplace(entry.dossier->id, std::move(*entry.dossier));
    }
    bugs_ = bugs_in(ledger);
  }

  // What can be written again of that finding's folder.
  FileSet files_of(const fs::path& folder) const {
    const auto announced = announced_.find(folder.filename());
    if (announced == announced_.end()) return files_from_case(folder);
    const Dossier& dossier = announced->second;
    FileSet files = stored_files(dossier);
    for (const Bug& bug : bugs_) {
      if (bug.cases().contains(dossier.case_id)) files[kBugRecordFile] = bug_record_text(bug, dossier.case_id);
    }
    return files;
  }

 private:
  // Without the journal, a case still tells what fails and how, but not which builds do or where it was first met.
  FileSet files_from_case(const fs::path& folder) const {
    Dossier dossier = {{.id = folder.filename(), .setting = {.arch = kDefaultTarget.arch}, .origin = "unknown"}};
    CaseRef shown;
    read_unless_damaged(folder / kBugRecordFile, keep_quiet, [&](const nlohmann::json& record) {
      Ledger own;
      read_into(own, record);
      dossier.case_id = record.at("case");
      if (!own.cases().contains(dossier.case_id)) return;
      shown = own.cases().at(dossier.case_id);
      for (const Sighting& sighting : own.sightings_of(dossier.case_id)) {
        if (is_bug(sighting.outcome.verdict) && dossier.setting.toolkit.empty()) dossier.setting = sighting.setting;
      }
    });
    if (!shown) {
      shown = first_format_case(quiet_.root(), dossier);
      if (const std::vector<RunRecord> runs = quiet_.runs(); !runs.empty()) dossier.setting = runs.front().setting;
    }
    if (!shown) return {};
    dossier.folder = folder;
    dossier.failure = shown->failure;
    dossier.neighbours = shown->neighbours;
    dossier.original = dossier.reduced = reduced_program_of(dossier, *shown);
    reword(dossier, dossier.reduced, *shown);
    return stored_files(dossier);
  }

  CampaignFolder quiet_;
  std::vector<Bug> bugs_;
  std::map<std::string, Dossier> announced_;  // By id.
};

}  // namespace

void replace_damaged(const fs::path& file, const std::string& text, const Warn& warn) {
  const fs::path kept = file.parent_path() / fmt::format(".{}.damaged", file.filename().string());
  const std::string remains = read_file(file);
  if (!remains.empty()) write_file_durably(kept, remains);
  write_file_durably(file, text);
  warn(fmt::format("{} was {}, and has been written again", file.string(),
                   remains.empty() ? "empty" : fmt::format("damaged (kept as {})", kept.filename().string())));
}

void heal_findings(const CampaignFolder& campaign) {
  std::optional<Healer> healer;
  for (const fs::path& folder : entries_of(campaign.root() / CampaignFolder::folder_of(""))) {
    std::vector<fs::path> damaged = entries_of(folder);
    std::erase_if(damaged, std::not_fn(is_damaged));
    if (damaged.empty()) continue;
    const FileSet files = (healer ? *healer : healer.emplace(campaign)).files_of(folder);
    for (const fs::path& file : damaged) {
      if (files.contains(file.filename())) replace_damaged(file, files.at(file.filename()), campaign.warn());
    }
  }
}

}  // namespace warpdiff
