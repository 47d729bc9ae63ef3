#pragma once

#include <vector>

#include "corpus/store/campaign_folder.h"

namespace warpdiff {

// A bug that has been confirmed, with all that it takes to write its folder.
struct Confirmation {
  std::string run;
  Finding finding;
};

// The bugs of a campaign, numbered as they were confirmed. A run can add one only if it has read all before it, so two
// cannot both take one bug for new. Not thread-safe.
class BugRegister {
 public:
  explicit BugRegister(const CampaignFolder& folder);

  // Those that it has not yet read or added.
  std::vector<Confirmation> catch_up();

  // False if it has to catch up first.
  bool add(const Confirmation& confirmation);

 private:
  [[nodiscard]] std::filesystem::path entry(uint64_t number) const;

  const CampaignFolder& folder_;
  uint64_t next_ = 1;
  uint64_t last_taken_ = 0;
};

}  // namespace warpdiff
