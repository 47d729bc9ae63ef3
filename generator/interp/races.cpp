#include "generator/interp/races.h"

namespace warpdiff::interp {

void RaceDetector::start_block(uint32_t block) {
  block_ = block;
  synchronise_block();
}

void RaceDetector::synchronise_block() {
  block_epoch_ = ++last_epoch_;
  for (uint32_t warp = 0; warp < warp_epochs_.size(); ++warp) synchronise_warp(warp);
}

Access RaceDetector::access_of(const AtomicOp& op, Word first, Word second) {
  if (op.commutes) first = second = 0;
  const auto unused = static_cast<Access>(static_cast<size_t>(Access::kWrite) + 1 + atomics_.size());
  return atomics_.try_emplace({&op, first, second}, unused).first->second;
}

}  // namespace warpdiff::interp
