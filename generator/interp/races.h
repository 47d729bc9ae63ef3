#pragma once

#include <array>
#include <map>
#include <tuple>

#include "generator/interp/lanes.h"
#include "generator/ir/atomic_op.h"

namespace warpdiff::interp {

// Unordered accesses by different threads are harmless only if they are equal and not writes.
// The values above kWrite stand for atomics whose order makes no difference.
enum class Access : uint32_t { kRead, kWrite };

// The accesses to one location by a set of parties (blocks, warps or lanes) since they last synchronised.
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
  Usage by_blocks;
  Usage by_warps;
  // Of the last warp to come. That loses nothing: once two warps have come, `by_warps` admits only equal accesses.
  Usage by_lanes;
};

// Finds races whatever the order in which it is shown the accesses between two synchronisations.
class RaceDetector {
 public:
  // Forgets all accesses.
  void start_grid() { grid_epoch_ = ++last_epoch_; }
  void start_block(uint32_t block);
  void synchronise_block();
  void synchronise_warp(uint32_t warp) { warp_epochs_[warp] = ++last_epoch_; }

  // The access of an atomic whose result is dropped.
  Access access_of(const AtomicOp& op, Word first, Word second);

  // Records the access. False if it races with an earlier one.
  [[nodiscard]] bool admit(History& history, bool is_grid_wide, Lane lane, Access access) const {
    const uint32_t warp = lane / kLanesInWarp;
    return (!is_grid_wide || history.by_blocks.admit(grid_epoch_, block_, access)) &&
           history.by_warps.admit(block_epoch_, warp, access) &&
           history.by_lanes.admit(warp_epochs_[warp], lane, access);
  }

 private:
  uint32_t block_ = 0;
  uint32_t grid_epoch_ = 0;  // Blocks never synchronise.
  uint32_t last_epoch_ = 0;
  uint32_t block_epoch_ = 0;
  std::array<uint32_t, kMostLanes / kLanesInWarp> warp_epochs_ = {};
  std::map<std::tuple<const AtomicOp*, Word, Word>, Access> atomics_;
};

}  // namespace warpdiff::interp
