#include "generator/interp/invocation.h"
#include "generator/interp/machine.h"

namespace warpdiff::interp {
namespace {

constexpr uint64_t kStepsInMemoryOperand = 8;
constexpr uint32_t kWarpsInGroup = 4;
constexpr uint32_t kWholeWarp = ~uint32_t{0};

}  // namespace

void Machine::check_convergence(const Invocation& call) const {
  const Lanes& lanes = call.lanes;
  const Group group = call.row.effects.convergence;
  switch (group) {
    case Group::kThread: return;
    case Group::kMaskedWarp:
      return lanes.for_each([&](Lane lane) {
        call.require(call.value(0, lane) == lanes.warp_mask(lane / kLanesInWarp), lane,
                     "the mask is not the lanes that get there");
      });
    case Group::kWarp:
    case Group::kWarpGroup:
      return call.for_each_warp([&](Lane first) {
        const uint32_t warps = group == Group::kWarp ? 1 : kWarpsInGroup;
        for (uint32_t warp = 0; warp < warps; ++warp) {
          call.require(lanes.warp_mask(first / kLanesInWarp / warps * warps + warp) == kWholeWarp, first,
                       "the intrinsic needs whole warps");
        }
      });
    case Group::kBlock: break;
  }
  // CUDA says nothing of exited threads for the barriers that give a result, or for a cluster's.
  const bool spares_exited = program_.returns_before_barriers && call.row.feature == Feature::kShared;
  const Lanes missing = whole_block_.without(lanes).without(spares_exited ? exited_ : Lanes{});
  call.require(missing.empty(), missing.first(), "does not reach a barrier with the others");
}

void Machine::run(const Intrinsic& intrinsic, Lanes& lanes) {
  const IntrinsicRow& row = *intrinsic.row;
  std::vector<Invocation::Evaluated> operands;
  for (const Expr& expr : intrinsic.operands) {
    const size_t position = operands.size();
    const Parameter& parameter = row.parameter(position);
    const Node& node = prepare(expr, lanes);
    if (parameter.kind != Parameter::Kind::kMemory) {
      // A result may be a variable that an operand only views.
      Word* copy = scratch_.allocate(width_);
      evaluate_into(copy, node, lanes);
      check_domain(parameter.value, position, Values::by_lane(copy), lanes, &expr);
      operands.push_back({&expr, Values::by_lane(copy)});
      continue;
    }
    fuel_.spend_steps(kStepsInMemoryOperand, lanes);
    const bool is_byte = expr.kind == Expr::Kind::kByte;
    const ByteView view = is_byte ? locate_byte(node, lanes) : ByteView{locate_whole(node, lanes), scratch_.uniform(0)};
    const Scalar cell = (is_byte ? expr.operands[0] : expr).type.scalar;
    operands.push_back({&expr, view.addresses, view.shifts, static_cast<uint32_t>(bytes_of(cell))});
  }
  std::vector<Word*> results(row.results.size());
  for (Word*& words : results) words = scratch_.allocate(width_);
  Invocation call(*this, intrinsic, lanes, operands, results);
  check_convergence(call);
  row.run(call);
  for (size_t index = 0; index < intrinsic.results.size(); ++index) {
    store(prepare(intrinsic.results[index], lanes), Values::by_lane(results[index]), lanes);
  }
}

}  // namespace warpdiff::interp
