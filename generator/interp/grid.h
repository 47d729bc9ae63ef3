#pragma once

#include <deque>

#include "generator/interp/machine.h"

namespace warpdiff::interp {

// The kernel's grid, which runs one cluster at a time with a machine for each block of it.
class Grid {
 public:
  explicit Grid(Run& run);
  // The children too.
  Outputs run();

 private:
  void run_blocks(uint32_t first_block, uint32_t from_rank);

  Run& run_;
  Cluster cluster_;
  std::deque<Machine> machines_;
};

}  // namespace warpdiff::interp
