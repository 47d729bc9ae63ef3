#include "corpus/store/campaign_folder.h"

#include <fmt/format.h>

#include "corpus/store/files.h"
#include "corpus/store/healing.h"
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

// Nothing if the mark is damaged. A file of that name in a folder without runs may be another program's.
std::optional<int> format_of(const fs::path& root) {
  std::optional<int> format;
  try {
    read_record(root / kMarkerFile, [&](const json& record) { format = record.at("format"); });
  } catch (const DamagedRecord&) {
    if (!fs::is_empty(root / kMarkerFile) && !fs::exists(root / "runs") && !fs::exists(root / kTallyFile)) throw;
  }
  return format;
}

}  // namespace

bool CampaignFolder::is_campaign(const fs::path& root) { return fs::is_regular_file(root / kMarkerFile); }

CampaignFolder CampaignFolder::open(const fs::path& root, Warn warn) {
  if (!fs::exists(root)) throw InputError(fmt::format("{}: no such folder", root.string()));
  if (!is_campaign(root)) {
    throw InputError(fmt::format("{}: not a campaign folder (it has no {})", root.string(), kMarkerFile));
  }
  if (!format_of(root)) warn(fmt::format("{} is damaged; the next run writes it again", (root / kMarkerFile).string()));
  return {root, std::move(warn)};
}

CampaignFolder CampaignFolder::open_or_create(const fs::path& root, Warn warn) {
  const std::string mark = stored_text({{"warpdiff", "campaign"}}, kCampaignFormat);
  if (is_unused(root)) write_file_durably(root / kMarkerFile, mark);
  if (is_campaign(root) && !format_of(root)) replace_damaged(root / kMarkerFile, mark, warn);
  CampaignFolder campaign = open(root, std::move(warn));
  // An older warpdiff would overlook the journal or the compressed corpus, and do their work again.
  if (format_of(root) < kCampaignFormat) write_file_durably(root / kMarkerFile, mark);
  heal_findings(campaign);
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
