#include "generator/interp/phased_barrier.h"

namespace warpdiff::interp {

PhasedBarrier::PhasedBarrier(HappensBefore& order, uint32_t expected)
    : order_(&order), agent_(order.new_agent()), expected_(expected), pending_(expected) {}

bool PhasedBarrier::is_at_rest_for(Thread thread) const { return is_at_rest() && phases_known_to(thread) == phases(); }

void PhasedBarrier::enter(const Party& party) {
  if (phases_known_to(party.thread) < phases()) refuse(party.lane, "an arrival may be a phase too early", party.where);
  has_remote_party_ |= party.is_remote;
}

void PhasedBarrier::arrive(const Party& party, uint32_t expected_bytes) {
  enter(party);
  if (pending_ == 0) refuse(party.lane, "more arrivals than the barrier expects", party.where);
  --pending_;
  bytes_ += expected_bytes;
  if (has_arrived_.size() <= party.thread) has_arrived_.resize(party.thread + 1);
  has_arrived_[party.thread] = true;
  order_->release(party.thread, arrivals_);
  complete_if_due(party);
}

void PhasedBarrier::track(const Party& party, const Transfer& transfer, uint32_t delivered_bytes) {
  enter(party);
  transfers_.push_back(transfer);
  bytes_ -= delivered_bytes;
  complete_if_due(party);
}

void PhasedBarrier::complete_if_due(const Party& last) {
  if (pending_ > 0 || bytes_ != 0) return;
  for (Transfer& transfer : transfers_) transfer.end(agent_);
  order_->release(agent_, arrivals_);
  completed_ = arrivals_.clock();
  for (const auto& [waiter, epoch] : waiters_) {
    if (HappensBefore::seen_in(completed_, waiter) <= epoch) refuse(last.lane, "a wait may miss its phase", last.where);
  }
  pending_ = expected_;
  had_remote_party_ = std::exchange(has_remote_party_, false);
  arrivals_ = {};
  has_arrived_.clear();
  transfers_.clear();
  waiters_.clear();
}

void PhasedBarrier::pass(const Party& party, Epoch awaited, bool has_cluster_scope) {
  if (phases() != awaited) refuse(party.lane, "a wait may miss its phase", party.where);
  if (had_remote_party_ && !has_cluster_scope) refuse(party.lane, "a wait needs the cluster's scope", party.where);
  order_->acquire(party.thread, completed_);
  waiters_[party.thread] = order_->epoch_of(party.thread);
}

}  // namespace warpdiff::interp
