#pragma once

#include <functional>
#include <set>
#include <vector>

#include "corpus/store/campaign_folder.h"

namespace warpdiff {

// Keeps a run's unexamined hits on disk, so that a kill loses none. A hit is in examining/RUN/ while that run has it,
// and otherwise in pending/, from where one run can adopt it.
class HeldHits {
 public:
  HeldHits(const CampaignFolder& folder, const RunRecord& run);

  void hold(const Hit& hit) const;
  void settle(const Hit& hit) const;
  // Leaves all that it holds to other runs.
  void release() const;

  // Takes up to `most` that no running run has, that were found with this toolkit and architecture, and that it
  // `can_show`. For one thread at a time.
  std::vector<Hit> adopt(size_t most, const std::function<bool(const Failure&)>& can_show);

 private:
  void release(const std::filesystem::path& held) const;

  const CampaignFolder& folder_;
  Setting setting_;
  std::filesystem::path held_;
  std::set<std::filesystem::path> passed_over_;
  bool has_tidied_ = false;
};

size_t count_unexamined_hits(const std::filesystem::path& campaign);

}  // namespace warpdiff
