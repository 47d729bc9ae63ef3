#include "generator/interp/machine.h"

namespace warpdiff::interp {
namespace {

constexpr uint64_t kStepsInAtomic = 8;
constexpr uint64_t kPeersReadForUnitOfWork = 2;

void check_warp_masks(Values masks, const Lanes& lanes, const Expr* where) {
  lanes.for_each([&](Lane lane) {
    if (masks[lane] != lanes.warp_mask(lane / kLanesInWarp)) {
      refuse(lane, "the mask is not the lanes that get there", where);
    }
  });
}

}  // namespace

void Machine::synchronise_block(const Lanes& arrived, const Expr* where) {
  const Lanes missing = whole_block_.without(arrived);
  if (!missing.empty()) refuse(missing.first(), "does not reach a barrier with the others", where);
  memory_.races().synchronise_block();
}

void Machine::run(const Barrier& barrier, Lanes& lanes) {
  if (!barrier.warp_mask) {
    Lanes arrived = lanes;
    if (program_.returns_before_barriers) arrived.add(exited_);
    return synchronise_block(arrived, nullptr);
  }
  check_warp_masks(evaluate(prepare(*barrier.warp_mask, lanes), lanes), lanes, &*barrier.warp_mask);
  // That part of a warp has synchronised is not recorded, so a program that relies on it counts as racing.
  for (uint32_t warp = 0; warp * kLanesInWarp < width_; ++warp) {
    if (lanes.warp_mask(warp) == whole_block_.warp_mask(warp)) memory_.races().synchronise_warp(warp);
  }
}

Values Machine::apply_in_groups(const Node& node, std::span<const Values> operands, const Lanes& lanes) {
  const Op& op = *node.expr->op;
  if (op.group == Group::kBlock) {
    synchronise_block(lanes, node.expr);
  } else {
    check_warp_masks(operands[0], lanes, node.expr);
  }
  const Lane group_size = op.group == Group::kBlock ? width_ : kLanesInWarp;
  fuel_.spend_work(uint64_t{lanes.count()} * group_size / kPeersReadForUnitOfWork);

  std::vector<std::optional<Operands>> threads(width_ + kLanesInWarp);  // The last warp may be partial.
  lanes.for_each([&](Lane lane) {
    Operands& words = threads[lane].emplace();
    for (size_t position = 0; position < operands.size(); ++position) words[position] = operands[position][lane];
  });
  return scratch_.compute(lanes, false, [&](Lane lane) {
    const Lane self = lane % group_size;
    const std::optional<Word> result = op.evaluate_group(std::span(threads).subspan(lane - self, group_size), self);
    if (!result) refuse(lane, "the result needs a lane that does not take part", node.expr);
    return *result;
  });
}

void Machine::run(const Atomic& atomic, Lanes& lanes) {
  fuel_.spend_steps(kStepsInAtomic, lanes);
  const AtomicOp& op = *atomic.op;
  const Scalar type = atomic.place.type.scalar;
  const Values addresses = locate_whole(prepare(atomic.place, lanes), lanes);
  const Values first = evaluate(prepare(atomic.operands[0], lanes), lanes);
  const Values second = op.operand_count > 1 ? evaluate(prepare(atomic.operands[1], lanes), lanes) : first;
  const Values old_contents = scratch_.compute(lanes, false, [&](Lane lane) {
    const Access access = atomic.result ? Access::kWrite : memory_.access_of(op, first[lane], second[lane]);
    Word& cell = memory_.atomic_cell(to_address(addresses[lane]), lane, access, &atomic.place);
    const Word old = cell;
    cell = truncate(op.evaluate(type, old, first[lane], second[lane]), type);
    return old;
  });
  if (atomic.result) store(prepare(*atomic.result, lanes), old_contents, lanes);
}

}  // namespace warpdiff::interp
