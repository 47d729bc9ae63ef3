#pragma once

#include <vector>

#include "generator/interp/happens_before.h"

namespace warpdiff::interp {

// The values from kFirstAtomic on stand for atomics whose order among their equals makes no difference.
enum class Access : uint32_t {
  kRead,
  kWrite,
  kAsyncRead,  // Through the async proxy, as are the next two.
  kAsyncWrite,
  kAsyncMbarrier,
  kMbarrier,
  kSignalStore,  // Of a flag that others may be polling.
  kSignalAdd,
  kPoll,
  kFirstAtomic,
};

// The accesses to one location by parties that never synchronise within an epoch: clusters, or children.
class Usage {
 public:
  [[nodiscard]] bool admit(uint32_t epoch, uint32_t party, Access access) {
    if (epoch != epoch_) {
      epoch_ = epoch;
      party_ = party;
      access_ = access;
      return true;
    }
    if (party == party_) {
      // Any access by another party would conflict with one of two different ones, as it would with a write.
      if (access != access_) access_ = Access::kWrite;
      return true;
    }
    party_ = kSeveral;
    return access == access_ && access != Access::kWrite;
  }

 private:
  static constexpr uint32_t kSeveral = ~uint32_t{0};

  uint32_t epoch_ = 0;
  uint32_t party_ = 0;
  Access access_ = Access::kRead;
};

struct History {
  Usage by_clusters;
  uint32_t cluster = 0;        // The stamp of the cluster whose accesses are listed.
  uint32_t latest = 0;         // The head of that list.
  uint32_t pending_reads = 0;  // By copies that are under way.
  bool has_pending_write = false;
};

// Finds races whatever the order in which it is shown accesses that are not ordered.
class RaceDetector {
 public:
  // Stamps are positive, and tell grids and clusters apart from all others of a run.
  void start_grid(uint32_t stamp) { grid_ = stamp; }
  void start_cluster(uint32_t stamp, uint32_t threads);

  HappensBefore& order() { return order_; }
  [[nodiscard]] uint32_t cluster_stamp() const { return cluster_; }

  // False if the access would race with an earlier one.
  [[nodiscard]] bool permits(const History& history, bool is_grid_wide, Thread thread, Access access) const;
  void record(History& history, bool is_grid_wide, Thread thread, Access access);
  // Another thread that may have made the access just recorded.
  void record_beside(History& history, Thread thread, Access access);

 private:
  // Like accesses by lanes of one warp.
  struct Entry {
    uint32_t warp;
    uint32_t lanes;
    Epoch epoch;
    Access access;
    uint32_t earlier;  // 0 ends the list.
  };
  [[nodiscard]] bool comes_before(const Entry& entry, Thread thread, Access access) const;

  uint32_t grid_ = 0;
  uint32_t cluster_ = 0;
  HappensBefore order_;
  std::vector<Entry> entries_;
};

}  // namespace warpdiff::interp
