#include "corpus/store/bug_register.h"

#include <fmt/format.h>

#include "corpus/store/files.h"
#include "corpus/store/json_forms.h"

namespace warpdiff {
namespace fs = std::filesystem;
using nlohmann::json;
namespace {

constexpr const char* kBugFile = "bug.json";

}  // namespace

BugRegister::BugRegister(const CampaignFolder& folder) : folder_(folder) {}

fs::path BugRegister::entry(uint64_t number) const {
  return folder_.root() / "confirmed" / fmt::format("{:06}", number);
}

std::vector<Confirmation> BugRegister::catch_up() {
  std::vector<Confirmation> news;
  // NFS may go on denying an entry that adding has just run into.
  for (; next_ <= last_taken_ || fs::exists(entry(next_)); ++next_) {
    folder_.read_unless_damaged(entry(next_) / kBugFile, [&](const json& record) {
      news.push_back({record.at("run"), record.get<Finding>()});
    });
  }
  return news;
}

bool BugRegister::add(const Confirmation& confirmation) {
  json record = confirmation.finding;
  record["run"] = confirmation.run;
  last_taken_ = next_;
  if (!create_folder(entry(next_), {{kBugFile, stored_text(record)}})) return false;
  ++next_;
  return true;
}

}  // namespace warpdiff
