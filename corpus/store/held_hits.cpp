#include "corpus/store/held_hits.h"

#include "corpus/hash.h"
#include "corpus/store/files.h"
#include "corpus/store/json_forms.h"

namespace warpdiff {
namespace fs = std::filesystem;
using nlohmann::json;
namespace {

constexpr const char* kPending = "pending";
constexpr const char* kExamining = "examining";

std::string file_name_of(const Hit& hit) { return short_hash(hit.origin + hit.failure.build) + ".json"; }

}  // namespace

HeldHits::HeldHits(const CampaignFolder& folder, const RunRecord& run)
    : folder_(folder), setting_(run.setting), held_(folder.root() / kExamining / run.name) {}

void HeldHits::hold(const Hit& hit) const {
  json record = hit;
  record.update(arch_keys(setting_.arch));
  record["toolkit"] = setting_.toolkit;
  write_file(held_ / file_name_of(hit), stored_text(record));
}

void HeldHits::settle(const Hit& hit) const { fs::remove(held_ / file_name_of(hit)); }

void HeldHits::release() const { release(held_); }

void HeldHits::release(const fs::path& held) const {
  for (const fs::path& file : entries_of(held)) {
    make_folders(folder_.root() / kPending);
    rename_if_there(file, folder_.root() / kPending / file.filename());
  }
  std::error_code not_empty;
  fs::remove(held, not_empty);
}

std::vector<Hit> HeldHits::adopt(size_t most, const std::function<bool(const Failure&)>& can_show) {
  for (const fs::path& held : entries_of(held_.parent_path())) {
    // Asking whether a run lives costs more than looking into its folder, so the empty ones are tidied just once.
    const bool is_of_interest = held != held_ && (!has_tidied_ || !entries_of(held).empty());
    if (is_of_interest && !folder_.is_running(held.filename())) release(held);
  }
  has_tidied_ = true;
  std::vector<Hit> hits;
  std::set<fs::path> passed_over;
  for (const fs::path& file : entries_of(folder_.root() / kPending)) {
    const bool was_passed_over = passed_over_.contains(file);
    if (!was_passed_over && hits.size() == most) continue;
    passed_over.insert(file);
    if (was_passed_over) continue;
    folder_.read_unless_damaged(file, [&](const json& record) {
      const bool is_alike = record.value("toolkit", setting_.toolkit) == setting_.toolkit &&
                            (!record.contains("arch") || arch_in(record) == setting_.arch);
      if (!is_alike || !can_show(record.get<Failure>())) return;
      Hit hit = record.get<Hit>();
      passed_over.erase(file);
      make_folders(held_);
      if (rename_if_there(file, held_ / file_name_of(hit))) hits.push_back(std::move(hit));
    });
  }
  passed_over_ = std::move(passed_over);
  return hits;
}

size_t count_unexamined_hits(const fs::path& campaign) {
  size_t count = entries_of(campaign / kPending).size();
  for (const fs::path& held : entries_of(campaign / kExamining)) count += entries_of(held).size();
  return count;
}

}  // namespace warpdiff
