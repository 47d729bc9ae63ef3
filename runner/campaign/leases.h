#pragma once

#include <map>
#include <mutex>

#include "corpus/stopwatch.h"
#include "corpus/store/campaign_folder.h"
#include "corpus/store/position_pool.h"
#include "runner/campaign/sources.h"

namespace warpdiff {

// Hands out positions that no run of the campaign has had. It takes a few seconds' worth from the folder at a time, so
// that many machines seldom meet there and a kill wastes little. Thread-safe.
class Leases {
 public:
  // `seed` is where all but the walks should start. A hunted build, if it is named, has walks of its own.
  Leases(const CampaignFolder& folder, std::span<const RunRecord> earlier, const Setting& setting,
         std::span<const SourceInfo* const> sources, std::optional<uint64_t> seed, const std::string& hunted = {});

  // At least one position.
  Range take(const SourceInfo& source, uint64_t most);
  void note_tested(const SourceInfo& source, Range range);
  void give_back(const SourceInfo& source, Range range);
  void give_back_unused();

  // Both are quick.
  [[nodiscard]] Positions next() const;
  [[nodiscard]] std::map<std::string, std::vector<Range>> tested() const;

 private:
  struct Lease {
    PositionPool pool;
    Range unused = {};
    uint64_t batches = 1;
    std::optional<Stopwatch> age = {};
  };

  std::mutex taking_;  // For the leases. Held while the disk is waited for.
  std::map<Source, Lease> leases_;

  mutable std::mutex mutex_;  // For all below.
  Positions next_;
  std::map<std::string, std::vector<Range>> tested_;
};

}  // namespace warpdiff
