#include "generator/interp/grid.h"

namespace warpdiff::interp {

Grid::Grid(Run& run) : run_(run) {
  machines_.emplace_back(run, cluster_);
  while (machines_.size() < run.program.shape.cluster) machines_.emplace_back(machines_.front(), cluster_);
}

Outputs Grid::run() {
  const Shape& shape = run_.program.shape;
  cluster_.races.start_grid(++run_.stamps);
  for (uint32_t first = 0; first < shape.blocks; first += shape.cluster) {
    machines_.front().start_cluster();
    for (uint32_t rank = 0; rank < shape.cluster; ++rank) machines_[rank].start_block(first + rank);
    run_blocks(first, 0);
  }
  machines_.front().run_tail_launches();
  return machines_.front().outputs();
}

void Grid::run_blocks(uint32_t first_block, uint32_t from_rank) {
  const Scheduler::Task own = [&] {
    try {
      machines_[from_rank].run_kernel();
    } catch (Undefined& undefined) {
      if (!undefined.block) undefined.block = first_block + from_rank;
      throw;
    }
  };
  if (from_rank + 1 == machines_.size()) return own();
  cluster_.scheduler.run_together(own, [&] { run_blocks(first_block, from_rank + 1); });
}

}  // namespace warpdiff::interp
