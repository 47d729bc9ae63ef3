#pragma once

#include <map>
#include <memory>
#include <vector>

#include "generator/interp/lanes.h"

namespace warpdiff::interp {

// A thread's number within its cluster; each block starts a new warp. The numbers after those are agents: barriers
// and copy engines, whose phases and copies are ordered like the work of a thread.
using Thread = uint32_t;
// How many releases a thread has made, or how many phases an agent has completed.
using Epoch = uint32_t;

// For each thread, the first of its epochs that is not known to be over. Threads that know the same share one.
using Clock = std::shared_ptr<const std::vector<Epoch>>;

// What the threads that have released into one barrier or flag knew.
class Release {
 public:
  const Clock& clock();

 private:
  friend class HappensBefore;
  std::vector<Epoch> seen_;
  Clock last_joined_;
  Clock sealed_;
};

// Vector clocks for the threads of one cluster.
class HappensBefore {
 public:
  void start(uint32_t threads);
  Thread new_agent();

  [[nodiscard]] Epoch epoch_of(Thread thread) const { return epochs_[thread]; }
  [[nodiscard]] Epoch known(Thread observer, Thread other) const { return seen_in(clocks_[observer], other); }
  [[nodiscard]] bool precedes(Thread earlier, Epoch epoch, Thread observer) const {
    return earlier == observer || known(observer, earlier) > epoch;
  }
  static Epoch seen_in(const Clock& clock, Thread thread) {
    return clock != nullptr && thread < clock->size() ? (*clock)[thread] : 0;
  }

  void release(Thread thread, Release& into);
  void acquire(Thread thread, const Clock& clock);
  // A barrier among those lanes of the block whose lane 0 is `first`.
  void synchronise(const Lanes& lanes, Thread first);

  // Bulk copies and wgmma see a thread's own accesses only after its proxy fence.
  void fence_proxy(Thread thread) { proxy_fences_[thread].push_back(++epochs_[thread]); }
  [[nodiscard]] bool is_fenced(Thread earlier, Epoch epoch, Thread observer) const;

 private:
  std::vector<Epoch> epochs_;
  std::vector<Clock> clocks_;
  std::map<Thread, std::vector<Epoch>> proxy_fences_;  // The epochs that they start.
  // The lanes of one statement mostly make the same join.
  struct Join {
    Clock own;
    Clock other;
    Clock both;
  } last_join_;
};

}  // namespace warpdiff::interp
