#include "corpus/store/campaign_folder.h"

#include <fmt/format.h>

#include "corpus/store/files.h"
#include "corpus/store/json_forms.h"
#include "corpus/triage/naming.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace fs = std::filesystem;
using nlohmann::json;
namespace {

constexpr const char* kMarkerFile = "campaign.json";
constexpr const char* kTallyFile = "tally.json";
constexpr size_t kMostSetAside = 20;

fs::path pending_file(const Hit& hit) {
  return fs::path("pending") / (short_hash(hit.origin + hit.failure.build) + ".json");
}

}  // namespace

bool CampaignFolder::is_campaign(const fs::path& root) { return fs::is_regular_file(root / kMarkerFile); }

CampaignFolder CampaignFolder::open(const fs::path& root, Warn warn) {
  if (!fs::exists(root)) throw InputError(fmt::format("{}: no such folder", root.string()));
  if (!is_campaign(root)) {
    throw InputError(fmt::format("{}: not a campaign folder (it has no {})", root.string(), kMarkerFile));
  }
  read_record(root / kMarkerFile, [](const json&) {});
  return {root, std::move(warn)};
}

CampaignFolder CampaignFolder::open_or_create(const fs::path& root, Warn warn) {
  if (!fs::exists(root) || (fs::is_directory(root) && fs::is_empty(root))) {
    write_file(root / kMarkerFile, stored_text({{"warpdiff", "campaign"}}));
  }
  return open(root, std::move(warn));
}

fs::path CampaignFolder::folder_of(const std::string& finding_id) { return fs::path("findings") / finding_id; }

void CampaignFolder::for_each_entry(std::string_view folder, const std::function<void(const fs::path&)>& read) const {
  for (const fs::path& entry : entries_of(root_ / folder)) {
    try {
      read(entry);
    } catch (const InputError& error) {
      warn_(fmt::format("skipped {}", error.what()));
    }
  }
}

Tally CampaignFolder::tally(std::span<const RunRecord> runs) const {
  std::vector<Tally> parts;
  try {
    if (fs::exists(root_ / kTallyFile)) {
      read_record(root_ / kTallyFile, [&](const json& record) { parts.push_back(record.get<Tally>()); });
    }
  } catch (const InputError& error) {
    warn_(fmt::format("skipped {}", error.what()));
  }
  for (const RunRecord& run : runs) parts.push_back(run.tally);
  return merged(parts);
}

std::vector<RunRecord> CampaignFolder::runs() const {
  std::vector<RunRecord> runs;
  for_each_entry("runs", [&](const fs::path& file) {
    read_record(file, [&](const json& record) { runs.push_back(record.get<RunRecord>()); });
  });
  std::ranges::sort(runs, {}, [](const RunRecord& run) { return std::pair(run.last_heard, run.tally.seconds); });
  return runs;
}

std::vector<FindingRecord> CampaignFolder::findings() const {
  std::vector<FindingRecord> records;
  for_each_entry("findings", [&](const fs::path& folder) { records.push_back(read_finding_record(folder)); });
  std::ranges::stable_sort(records, {}, &FindingRecord::first_seen_seconds);
  return records;
}

std::vector<KnownBug> CampaignFolder::forms() const {
  std::vector<KnownBug> forms;
  for_each_entry("patterns", [&](const fs::path& file) {
    read_record(file, [&](const json& record) { forms.push_back(record.get<KnownBug>()); });
  });
  return forms;
}

void CampaignFolder::save(const Tally& tally) const { write_file(root_ / kTallyFile, stored_text(tally)); }

void CampaignFolder::save(const RunRecord& run) const {
  write_file(root_ / "runs" / (run.name + ".json"), stored_text(run));
}

void CampaignFolder::save(const KnownBug& form) const {
  const std::string text = stored_text(form);
  write_file(root_ / "patterns" / fmt::format("{}.{}.json", form.id, short_hash(text)), text);
}

void CampaignFolder::save_pending(const Hit& hit) const {
  json record = hit.failure;
  record.update({{"program", print(hit.specimen.program)},
                 {"origin", hit.origin},
                 {"seconds", hit.seconds},
                 {"position", hit.neighbours.position},
                 {"neighbours", json::array()}});
  for (const Program& neighbour : hit.neighbours.programs) record["neighbours"].push_back(print(neighbour));
  write_file(root_ / pending_file(hit), stored_text(record));
}

std::vector<Hit> CampaignFolder::pending() const {
  std::vector<Hit> hits;
  const auto program_in = [](const json& text) { return parse(text.get<std::string>(), "its program"); };
  for_each_entry("pending", [&](const fs::path& file) {
    read_record(file, [&](const json& record) {
      std::optional<Specimen> specimen = specimen_of(program_in(record.at("program")));
      if (!specimen) throw InputError("its program has no one right answer");
      Hit hit = {std::move(*specimen), record.get<Failure>(), record.at("origin"), record.at("seconds")};
      for (const json& text : record.at("neighbours")) hit.neighbours.programs.push_back(program_in(text));
      hit.neighbours.position = std::min(record.at("position").get<size_t>(), hit.neighbours.programs.size());
      hits.push_back(std::move(hit));
    });
  });
  return hits;
}

size_t CampaignFolder::count_pending() const { return entries_of(root_ / "pending").size(); }

void CampaignFolder::settle(const Hit& hit) const { fs::remove(root_ / pending_file(hit)); }

void CampaignFolder::set_aside(std::string_view kind, const std::string& origin, const Program& program) const {
  if (entries_of(root_ / kind).size() >= kMostSetAside) return;
  std::string name = fs::path(origin).stem();
  std::ranges::replace(name, ' ', '-');
  write_file(root_ / kind / (name + ".wd"), print(program));
}

}  // namespace warpdiff
