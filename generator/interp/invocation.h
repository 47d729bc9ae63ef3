#pragma once

#include "generator/interp/cluster.h"
#include "generator/ir/stmt.h"

namespace warpdiff::interp {

class Machine;

// One intrinsic statement as the lanes that reach it run it: what a row's meaning is written against.
class Invocation {
 public:
  const IntrinsicRow& row;
  const Lanes& lanes;
  const bool keeps_results;
  Cluster& cluster;
  Memory& memory;  // Of this block.

  [[nodiscard]] Word value(size_t position, Lane lane) const { return operands_[position].values[lane]; }
  // Of the parameter's size; `Region::first` gives one that an operand states.
  [[nodiscard]] Region region(size_t position, Lane lane) const;
  // The same part of the shared memory of the block of that rank.
  [[nodiscard]] Region in_block(Region region, Word rank) const;
  void give(size_t result, Lane lane, Word bits) { results_[result][lane] = truncate(bits, row.results[result]); }

  [[nodiscard]] Thread thread(Lane lane) const { return memory.thread_of(lane); }
  [[nodiscard]] uint32_t block_size() const { return memory.width(); }
  [[nodiscard]] HappensBefore& order() const { return cluster.races.order(); }
  // visit(lane 0 of the warp) for each warp with any of the lanes.
  template <typename Visit>
  void for_each_warp(Visit visit) const {
    for (Lane first = 0; first < block_size(); first += kLanesInWarp) {
      if (lanes.warp_mask(first / kLanesInWarp) != 0) visit(first);
    }
  }
  // The same statement for some of the lanes.
  [[nodiscard]] Invocation only_for(const Lanes& some) const;

  // A barrier among the threads that must reach the row together.
  void synchronise() const;
  // Lets the rest of the cluster run. `lane` is blamed if that cannot make the condition hold.
  void wait_until(Lane lane, const Scheduler::Condition& condition) const;
  // The access of an atomic whose result is dropped. It may be unordered with those of the same update and operands.
  [[nodiscard]] Access atomic_access(std::string_view update, Word first = 0, Word second = 0) const;
  // For what costs the interpreter much more than one step of each lane.
  void spend_work(uint64_t work) const;
  void count_prints() const;

  void require(bool holds, Lane lane, const char* cause) const {
    if (!holds) refuse(lane, cause, operands_.empty() ? nullptr : operands_[0].expr);
  }

 private:
  friend class Machine;
  struct Evaluated {
    const Expr* expr;
    Values values;  // Addresses, for memory.
    Values shifts;  // In bits, within the cell.
    uint32_t cell_bytes = 0;
  };
  Invocation(Machine& machine, const Intrinsic& intrinsic, const Lanes& lanes, std::span<const Evaluated> operands,
             std::span<Word* const> results);

  Machine& machine_;
  const Intrinsic& intrinsic_;
  std::span<const Evaluated> operands_;
  std::span<Word* const> results_;
};

}  // namespace warpdiff::interp
