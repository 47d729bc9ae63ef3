#include "corpus/store/first_format.h"

#include <algorithm>

#include "corpus/store/files.h"
#include "corpus/store/finding_folder.h"
#include "corpus/store/record_json.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

// Its rules took look for evidence, so the links give way to any toolkit that tells the cases apart.
constexpr const char* kInherited = "grouped in format 1: ";

CaseRef case_of_example(const nlohmann::json& example, const Failure& failure, const Neighbours& neighbours) {
  return seal({program_in(example.at("program")), failure, example.get<Cause>(), {}, neighbours});
}

void add_sighted(const CaseRef& one, const Announcement& announcement, Ledger& ledger) {
  ledger.add(one);
  ledger.add(Sighting{one->id, announcement.setting, announcement.failure.outcome});
}

}  // namespace

std::map<std::string, std::vector<fs::path>> pattern_files_in(const fs::path& campaign) {
  std::map<std::string, std::vector<fs::path>> files;
  for (const fs::path& file : entries_of(campaign / "patterns")) files[file.stem().stem()].push_back(file);
  return files;
}

std::string add_first_format_cases(const Announcement& announcement, std::span<const fs::path> pattern_files,
                                   Ledger& ledger, const Warn& warn) {
  const Neighbours neighbours = read_neighbours(announcement.folder, announcement.position);
  CaseRef first;
  std::vector<std::pair<CaseRef, std::string>> others;
  for (const fs::path& file : pattern_files) {
    read_unless_damaged(file, warn, [&](const nlohmann::json& record) {
      for (const nlohmann::json& example : record.at("examples")) {
        const CaseRef one = case_of_example(example, record.get<Failure>(), neighbours);
        const std::string why = example.at("grouped_because");
        if (why.empty() && !first) {
          first = one;
        } else {
          others.emplace_back(one, why);
        }
      }
    });
  }
  if (!first)
    first = seal({read_reduced(announcement.folder), announcement.failure, {}, announcement.rate, neighbours});
  add_sighted(first, announcement, ledger);
  for (const auto& [one, why] : others) {
    // It may have been found in any of the campaign's settings, so only a new run can say where it shows.
    ledger.add(one);
    const bool is_by_signature = announcement.failure.outcome.names_its_bug();
    ledger.add(Link{one->id, first->id, is_by_signature ? Link::Ground::kIdentity : Link::Ground::kExperiment,
                    kInherited + why});
  }
  return first->id;
}

CaseRef first_format_case(const fs::path& campaign, Announcement& finding) {
  CaseRef found;
  for (auto files = pattern_files_in(campaign); const fs::path& file : files[finding.id]) {
    read_unless_damaged(file, keep_quiet, [&](const nlohmann::json& record) {
      finding.explanation.stage = record.at("stage");
      for (const nlohmann::json& example : record.at("examples")) {
        if (!found || example.at("grouped_because") == "") found = case_of_example(example, record.get<Failure>(), {});
      }
    });
  }
  return found;
}

void add_first_format_sightings(std::span<const RunRecord> runs, Ledger& ledger) {
  if (std::ranges::none_of(runs, &RunRecord::is_first_format)) return;
  std::multimap<std::string, std::string> inherited;
  for (const auto& [pair, link] : ledger.links()) {
    if (link.why.starts_with(kInherited)) inherited.emplace(link.other, link.one);
  }
  std::map<std::string, const Announcement*> by_id;
  for (const Announcement& announcement : ledger.announcements()) by_id[announcement.id] = &announcement;
  for (const RunRecord& run : runs) {
    for (const auto& [id, is_present] : run.presence) {
      if (!run.is_first_format || !by_id.contains(id)) continue;
      const Announcement& announcement = *by_id.at(id);
      const Failure& failure = announcement.failure;
      const Outcome outcome = {is_present                ? failure.outcome.verdict
                               : failure.needs_running() ? Verdict::kAgree
                                                         : Verdict::kCompiled};
      Sighting sighting = {announcement.case_id, run.setting, outcome, run.last_heard * 1'000'000};
      ledger.add(sighting);
      // A bug was absent only if all its programs were right.
      for (auto [other, end] = inherited.equal_range(announcement.case_id); !is_present && other != end; ++other) {
        sighting.case_id = other->second;
        ledger.add(sighting);
      }
    }
  }
}

std::vector<Dossier> first_format_unfiled(const CampaignFolder& campaign, std::span<const RunRecord> runs,
                                          Ledger& ledger) {
  std::vector<Dossier> unfiled;
  for (const fs::path& entry : entries_of(campaign.root() / "confirmed")) {
    campaign.read_unless_damaged(entry / "bug.json", [&](nlohmann::json record) {
      if (is_finding_folder(campaign.root() / CampaignFolder::folder_of(id_in(record.at("id"))))) return;
      const auto run = std::ranges::find(runs, record.at("run").get<std::string>(), &RunRecord::name);
      record.update(run == runs.end() ? Setting() : run->setting);
      record.update({{"workaround", ""}, {"shown_by", ""}, {"features", nlohmann::json::array()}});
      auto dossier = record.get<Dossier>();
      const CaseRef first = case_of_example(record.at("examples").at(0), dossier.failure, dossier.neighbours);
      if (first->cause.pattern) dossier.workaround = describe_workaround(*first->cause.pattern);
      dossier.case_id = first->id;
      add_sighted(first, dossier, ledger);
      unfiled.push_back(std::move(dossier));
    });
  }
  return unfiled;
}

}  // namespace warpdiff
