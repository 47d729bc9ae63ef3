#pragma once

#include <deque>
#include <optional>
#include <utility>

#include "generator/interp/region.h"

namespace warpdiff::interp {

// An asynchronous copy that is under way. Its bytes have been moved already, which nothing can see: until it ends,
// every access to its destination is a race, and so is every write to its source.
class Transfer {
 public:
  // Both regions have just been accessed. `is_bulk` says that it was through the async proxy.
  Transfer(const std::optional<Region>& source, const Region& destination, bool is_bulk);

  // From now on the accesses count as made by that thread or agent.
  void end_reading(Thread by);
  void end(Thread by);

 private:
  void hold(const Region& region, bool writes) const;
  void let_go(const Region& region, bool writes, Thread by) const;

  std::optional<Region> source_;
  Region destination_;
  bool is_bulk_;
};

// One thread's copies of one kind, in the groups that it has committed.
class TransferGroups {
 public:
  void add(const Transfer& transfer) { open_.push_back(transfer); }
  void commit() { committed_.push_back(std::exchange(open_, {})); }
  // For all but the latest so many groups.
  void wait(size_t left, Thread by);
  void wait_for_reading(size_t left, Thread by);
  // Committed or not.
  std::vector<Transfer> take_all();

 private:
  std::vector<Transfer> open_;
  std::deque<std::vector<Transfer>> committed_;
};

}  // namespace warpdiff::interp
