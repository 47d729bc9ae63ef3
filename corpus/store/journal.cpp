#include "corpus/store/journal.h"

#include <fmt/format.h>

#include "corpus/store/files.h"
#include "corpus/store/record_json.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

constexpr const char* kEntryFile = "entry.json";

}  // namespace

fs::path Journal::place_of(uint64_t number) const { return folder_.root() / "journal" / fmt::format("{:06}", number); }

std::vector<JournalEntry> Journal::catch_up() {
  std::vector<JournalEntry> entries;
  // NFS may go on denying an entry that adding has just run into.
  for (; next_ <= last_taken_ || fs::exists(place_of(next_)); ++next_) {
    folder_.read_unless_damaged(place_of(next_) / kEntryFile, [&](const nlohmann::json& record) {
      JournalEntry entry = {record.at("run")};
      read_into(entry.news, record);
      if (record.contains("announced")) entry.dossier = record.at("announced").get<Dossier>();
      entries.push_back(std::move(entry));
    });
  }
  return entries;
}

bool Journal::add(const JournalEntry& entry) {
  nlohmann::json record = entry.news;
  record["run"] = entry.run;
  if (entry.dossier) record["announced"] = *entry.dossier;
  last_taken_ = next_;
  if (!create_folder(place_of(next_), {{kEntryFile, stored_text(record, kRecordFormat)}})) return false;
  ++next_;
  return true;
}

}  // namespace warpdiff
