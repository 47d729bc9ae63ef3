#pragma once

#include <mutex>
#include <vector>

#include "runner/campaign/campaign.h"

namespace warpdiff {

// The modules that a campaign's batches compiled, to be compiled again with nothing else going on.
class CompileLog {
 public:
  // Thread-safe.
  void add(const CompileRequest& request);

  // The seconds that all jobs together need for them. Those that were too many to keep are reckoned by their length.
  [[nodiscard]] double seconds_to_repeat(const CampaignOptions& options) const;

 private:
  std::mutex mutex_;
  std::vector<CompileRequest> kept_;
  uint64_t kept_bytes_ = 0;
  uint64_t all_bytes_ = 0;
};

}  // namespace warpdiff
