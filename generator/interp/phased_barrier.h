#pragma once

#include "generator/interp/transfer.h"

namespace warpdiff::interp {

// An mbarrier, a named barrier or a cluster's barrier. It refuses an arrival or a wait that could count for another
// phase under another schedule.
class PhasedBarrier {
 public:
  struct Party {
    Thread thread;
    Lane lane;  // To blame.
    const Expr* where = nullptr;
    bool is_remote = false;  // In another block than the barrier.
  };

  PhasedBarrier(HappensBefore& order, uint32_t expected);

  // It is between two phases, and the thread knows of the earlier one.
  [[nodiscard]] bool is_at_rest_for(Thread thread) const;
  [[nodiscard]] bool is_at_rest() const { return pending_ == expected_ && bytes_ == 0 && transfers_.empty(); }
  [[nodiscard]] uint32_t expected() const { return expected_; }
  void expect(uint32_t arrivals) { pending_ = expected_ = arrivals; }

  void arrive(const Party& party, uint32_t expected_bytes = 0);
  [[nodiscard]] bool has_arrived(Thread thread) const { return thread < has_arrived_.size() && has_arrived_[thread]; }
  // The copy ends with the phase.
  void track(const Party& party, const Transfer& transfer, uint32_t delivered_bytes);

  // Phases are counted as they complete.
  [[nodiscard]] Epoch phases() const { return order_->epoch_of(agent_); }
  [[nodiscard]] Epoch phases_known_to(Thread thread) const { return order_->known(thread, agent_); }
  // Ends a wait for so many phases. One of block scope sees nothing that other blocks did.
  void pass(const Party& party, Epoch awaited, bool has_cluster_scope);

 private:
  void enter(const Party& party);
  void complete_if_due(const Party& last);

  HappensBefore* order_;
  Thread agent_;
  uint32_t expected_;
  uint32_t pending_;
  int64_t bytes_ = 0;
  Release arrivals_;
  std::vector<bool> has_arrived_;
  std::vector<Transfer> transfers_;
  bool has_remote_party_ = false;

  // Of the phase that completed last.
  Clock completed_;
  bool had_remote_party_ = false;
  std::map<Thread, Epoch> waiters_;
};

}  // namespace warpdiff::interp
