#pragma once

#include <map>
#include <tuple>

#include "generator/interp/phased_barrier.h"
#include "generator/interp/scheduler.h"

namespace warpdiff::interp {

// What the blocks that run at once have in common. Without clusters, that is one block.
struct Cluster {
  // A cell, with the block in whose shared memory it lies.
  using Cell = std::tuple<const Memory*, uint32_t, uint32_t>;
  static Cell cell_of(const Region& region) { return {region.memory, region.address.object, region.address.cell}; }

  // All of this starts afresh with each cluster of a grid.
  struct State {
    std::optional<PhasedBarrier> barrier = {};
    std::map<const Memory*, Epoch> awaited_by_block = {};  // While it is between an arrival there and its wait.
    std::map<Cell, PhasedBarrier> mbarriers = {};
    std::map<std::pair<const Memory*, Word>, PhasedBarrier> named_barriers = {};
    std::map<Cell, Release> flags = {};
    std::map<Thread, TransferGroups> copies = {};
    std::map<Thread, TransferGroups> bulk_copies = {};
  };

  RaceDetector races;
  Scheduler scheduler;
  std::vector<Memory*> blocks;  // By rank.
  State state;
};

}  // namespace warpdiff::interp
