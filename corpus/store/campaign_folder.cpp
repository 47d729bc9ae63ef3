#include "corpus/store/campaign_folder.h"

#include <fmt/format.h>

#include "corpus/store/files.h"
#include "corpus/store/held_hits.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace fs = std::filesystem;
using nlohmann::json;
namespace {

constexpr const char* kMarkerFile = "campaign.json";
constexpr const char* kTallyFile = "tally.json";
constexpr size_t kMostSetAside = 20;

fs::path run_file(const std::string& name) { return fs::path("runs") / (name + ".json"); }

// Apart from the mark that another run is writing this moment, or was killed while writing.
bool is_unused(const fs::path& root) {
  if (!fs::exists(root)) return true;
  return fs::is_directory(root) && std::all_of(fs::directory_iterator(root), {}, [](const fs::directory_entry& entry) {
           return is_temporary(entry.path()) && entry.path().stem() == std::string(".") + kMarkerFile;
         });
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
  const auto mark = [&] {
    write_file_durably(root / kMarkerFile, stored_text({{"warpdiff", "campaign"}}, kRecordFormat));
  };
  if (is_unused(root)) mark();
  CampaignFolder campaign = open(root, std::move(warn));
  // An older warpdiff would overlook the journal, and announce its bugs again.
  read_record(root / kMarkerFile, [&](const json& record) {
    if (record.at("format") < kRecordFormat) mark();
  });
  return campaign;
}

fs::path CampaignFolder::folder_of(const std::string& finding_id) { return fs::path("findings") / finding_id; }

Tally CampaignFolder::tally(std::span<const RunRecord> runs) const {
  std::vector<Tally> parts;
  // Versions that allowed only one run at a time kept their totals here.
  read_unless_damaged(root_ / kTallyFile, [&](const json& record) { parts.push_back(record.get<Tally>()); });
  for (const RunRecord& run : runs) parts.push_back(run.tally);
  return merged(parts);
}

std::vector<RunRecord> CampaignFolder::runs() const {
  std::vector<RunRecord> runs;
  for (const fs::path& file : entries_of(root_ / "runs")) {
    read_unless_damaged(file, [&](const json& record) { runs.push_back(record.get<RunRecord>()); });
  }
  std::ranges::sort(runs, {}, [](const RunRecord& run) { return std::pair(run.last_heard, run.tally.seconds); });
  return runs;
}

bool CampaignFolder::is_running(const std::string& run_name) const {
  bool is_alive = false;
  read_unless_damaged(root_ / run_file(run_name),
                      [&](const json& record) { is_alive = warpdiff::is_running(record.get<RunRecord>()); });
  return is_alive;
}

void CampaignFolder::save(const RunRecord& run) const {
  write_file_durably(root_ / run_file(run.name), stored_text(run, kRecordFormat));
}

size_t CampaignFolder::count_pending() const { return count_unexamined_hits(root_); }

void CampaignFolder::set_aside(std::string_view kind, const std::string& origin, const Program& program) const {
  if (entries_of(root_ / kind).size() >= kMostSetAside) return;
  std::string name = fs::path(origin).stem();
  std::ranges::replace(name, ' ', '-');
  write_file(root_ / kind / (name + ".wd"), print(program));
}

}  // namespace warpdiff
