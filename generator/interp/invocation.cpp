#include "generator/interp/invocation.h"

#include "generator/interp/machine.h"
#include "generator/ir/limits.h"

namespace warpdiff::interp {

Invocation::Invocation(Machine& machine, const Intrinsic& intrinsic, const Lanes& lanes,
                       std::span<const Evaluated> operands, std::span<Word* const> results)
    : row(*intrinsic.row),
      lanes(lanes),
      keeps_results(!intrinsic.results.empty()),
      cluster(machine.cluster_),
      memory(machine.memory_),
      machine_(machine),
      intrinsic_(intrinsic),
      operands_(operands),
      results_(results) {}

Invocation Invocation::only_for(const Lanes& some) const { return {machine_, intrinsic_, some, operands_, results_}; }

Region Invocation::region(size_t position, Lane lane) const {
  const Evaluated& operand = operands_[position];
  const Parameter& wanted = row.parameters[position];
  const Region start = {.memory = &memory,
                        .address = to_address(operand.values[lane]),
                        .lane = lane,
                        .where = operand.expr,
                        .cell_bytes = operand.cell_bytes,
                        .skipped_bytes = static_cast<uint32_t>(operand.shifts[lane] / 8)};
  const Object& object = start.object();
  const auto demand = [&](bool holds, const char* cause) {
    if (!holds) refuse(lane, cause, operand.expr);
  };
  demand(object.space && (wanted.spaces & only(*object.space)) != 0, "memory in a space that the intrinsic cannot use");
  demand(start.address.is_cluster_mapped == 0, "CUDA does not fix this pointer's space");
  demand(!wanted.writes || !object.is_read_only, "write to read-only memory");
  demand(!wanted.is_constant || object.is_read_only, "the intrinsic needs read-only memory");
  demand(start.alignment() >= wanted.alignment, "the address may be misaligned");
  return start.first(wanted.bytes);
}

Region Invocation::in_block(Region region, Word rank) const {
  require(rank < cluster.blocks.size() && !machine_.is_child_, region.lane, "the cluster has no block of that rank");
  region.memory = cluster.blocks[rank];
  if (region.memory == &memory) return region;
  History& presence = region.memory->presence();
  require(cluster.races.permits(presence, false, thread(region.lane), Access::kRead), region.lane,
          "the other block may not be running");
  cluster.races.record(presence, false, thread(region.lane), Access::kRead);
  return region;
}

void Invocation::synchronise() const {
  if (row.effects.convergence == Group::kBlock) {
    spend_work(lanes.count());
    return order().synchronise(machine_.whole_block_, thread(0));
  }
  for_each_warp([&](Lane first) {
    spend_work(block_size());
    order().synchronise(lanes.where([&](Lane lane) { return lane - first < kLanesInWarp; }), thread(0));
  });
}

void Invocation::wait_until(Lane lane, const Scheduler::Condition& condition) const {
  if (condition()) return;
  const Machine::Suspension suspension(machine_);
  require(cluster.scheduler.wait_until(condition), lane, "waits for what never happens");
}

Access Invocation::atomic_access(std::string_view update, Word first, Word second) const {
  // Threads beyond the scope see no atomic, so each block or cluster counts as making an update of its own.
  const auto stamp = row.effects.scope == MemoryScope::kDevice ? 0 : cluster.races.cluster_stamp();
  const Thread block = row.effects.scope == MemoryScope::kBlock ? thread(0) : 0;
  auto& known = machine_.run_.atomics;
  const auto unused = static_cast<Access>(static_cast<size_t>(Access::kFirstAtomic) + known.size());
  return known.try_emplace({update, row.parameters[0].bytes, stamp, block, first, second}, unused).first->second;
}

void Invocation::spend_work(uint64_t work) const { machine_.fuel_.spend_work(work); }

void Invocation::count_prints() const {
  constexpr uint64_t kStepsInPrint = 56;
  machine_.fuel_.spend_steps(kStepsInPrint, lanes);
  machine_.run_.prints += lanes.count();
  if (machine_.run_.prints > kMaxPrints) throw OutOfFuel("the program prints too many lines");
}

}  // namespace warpdiff::interp
