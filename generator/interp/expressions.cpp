#include <fmt/core.h>

#include <utility>

#include "generator/interp/machine.h"
#include "generator/ir/sign_change.h"

namespace warpdiff::interp {
namespace {

void note_ambiguity(const Ambiguity& ambiguity, std::span<const Values> operands, const Lanes& lanes, Run& run) {
  if (run.ambiguities.contains(ambiguity.reason)) return;
  const auto arises = [&](Lane lane) {
    Operands words = {};
    for (size_t position = 0; position < operands.size(); ++position) words[position] = operands[position][lane];
    return ambiguity.arises(words);
  };
  if (lanes.find(arises) != kMostLanes) run.ambiguities.insert(ambiguity.reason);
}

// The interpreter's innermost loop, unrolled over the operands.
template <size_t... Positions>
Values apply_to_lanes(const Op& op, const std::array<Values, kMaxOperands>& operands, const Lanes& lanes,
                      Scratch& scratch, std::index_sequence<Positions...> /*positions*/) {
  Operands words = {};
  const Word mask = low_mask(bits_of(op.result));
  return scratch.compute(lanes, (operands[Positions].is_uniform() && ...), [&](Lane lane) {
    ((words[Positions] = operands[Positions][lane]), ...);
    return op.meaning(words) & mask;
  });
}

void copy_lanes(Word* destination, Values values, const Lanes& lanes) {
  lanes.for_each([=](Lane lane) { destination[lane] = values[lane]; });
}

}  // namespace

// Of a scalar or a pointer.
Values Machine::evaluate(const Node& node, const Lanes& lanes) {
  using enum Expr::Kind;
  switch (node.expr->kind) {
    case kConstant: return Values::uniform(&node.expr->bits);
    case kBuiltin: {
      const std::vector<Word>& words = builtins_[node.position];
      return words.size() == 1 ? Values::uniform(words.data()) : Values::by_lane(words.data());
    }
    case kVariable:
    case kIndex:
    case kField:
    case kByte: return load(node, lanes);
    case kAddress: {
      const Values addresses = locate_whole(node.operands[0], lanes);
      return scratch_.compute(lanes, false, [&](Lane lane) {
        Address pointer = to_address(addresses[lane]);
        pointer.owner = lane;
        return to_word(pointer);
      });
    }
    case kApply: return apply(node, lanes);
    case kChoose: return choose(node, lanes);
    case kSpace: return apply_space_op(node, lanes);
    case kCall:
    case kCallEither: break;
  }
  Word* result = scratch_.allocate(width_);
  call(result, node, lanes);
  return Values::by_lane(result);
}

void Machine::evaluate_into(Word* destination, const Node& node, const Lanes& lanes) {
  const Scratch::Mark mark(scratch_);
  if (node.expr->is_call()) return call(destination, node, lanes);
  if (!node.expr->type.is_record()) return copy_lanes(destination, evaluate(node, lanes), lanes);
  fuel_.spend_steps(uint64_t{2} * node.cells, lanes);
  const Values addresses = locate(node, lanes);
  for (uint32_t cell = 0; cell < node.cells; ++cell) {
    const Scratch::Mark cell_mark(scratch_);
    copy_lanes(destination + size_t{cell} * width_, memory_.load(addresses, cell, lanes, node.expr), lanes);
  }
}

Lanes Machine::where_true(const Node& condition, const Lanes& lanes) {
  const Scratch::Mark mark(scratch_);
  const Values values = evaluate(condition, lanes);
  if (values.is_uniform()) return values[0] != 0 ? lanes : Lanes{};
  return lanes.where([=](Lane lane) { return values[lane] != 0; });
}

void Machine::check_domain(const Operand& operand, size_t position, Values values, const Lanes& lanes,
                           const Expr* where) {
  if (operand.domain.kind == Domain::Kind::kAny) return;
  const auto is_outside = [&](Lane lane) { return !contains(operand.domain, operand.type, values[lane]); };
  if (values.is_uniform() && !is_outside(0)) return;
  const Lane lane = lanes.find(is_outside);
  if (lane == kMostLanes) return;
  throw Undefined(lane, fmt::format("operand {} ({:#x}) is outside its domain", position, values[lane]), where);
}

Values Machine::apply(const Node& node, const Lanes& lanes) {
  // These are common, and need no pass over the lanes.
  if (is_sign_change(*node.expr)) return evaluate(node.operands[0], lanes);
  const Op& op = *node.expr->op;
  const size_t count = node.operands.size();
  std::array<Values, kMaxOperands> operands;
  for (size_t position = 0; position < count; ++position) {
    operands[position] = evaluate(node.operands[position], lanes);
    check_domain(op.operands[position], position, operands[position], lanes, node.expr);
  }

  if (op.ambiguity) note_ambiguity(*op.ambiguity, std::span(operands).first(count), lanes, run_);
  if (count == 1) return apply_to_lanes(op, operands, lanes, scratch_, std::make_index_sequence<1>());
  if (count == 2) return apply_to_lanes(op, operands, lanes, scratch_, std::make_index_sequence<2>());
  if (count == 3) return apply_to_lanes(op, operands, lanes, scratch_, std::make_index_sequence<3>());
  std::ranges::fill(std::span(operands).subspan(count), scratch_.uniform(0));
  return apply_to_lanes(op, operands, lanes, scratch_, std::make_index_sequence<kMaxOperands>());
}

Values Machine::choose(const Node& node, const Lanes& lanes) {
  const Lanes first = where_true(node.operands[0], lanes);
  const Lanes second = lanes.without(first);
  if (second.empty()) return evaluate(node.operands[1], lanes);
  if (first.empty()) return evaluate(node.operands[2], lanes);
  Word* result = scratch_.allocate(width_);
  evaluate_into(result, node.operands[1], first);
  evaluate_into(result, node.operands[2], second);
  return Values::by_lane(result);
}

Values Machine::apply_space_op(const Node& node, const Lanes& lanes) {
  const SpaceOp& op = *node.space_op;
  const Values pointers = evaluate(node.operands[0], lanes);
  return scratch_.compute(lanes, false, [&](Lane lane) -> Word {
    Address pointer = to_address(pointers[lane]);
    const std::optional<Space> space = memory_.follow(pointer, lane, node.expr).space;
    if (!space || pointer.is_cluster_mapped != 0) refuse(lane, "CUDA does not fix this pointer's space", node.expr);
    if (op.is_query) return space == op.space ? 1 : 0;
    if (space != op.space) refuse(lane, "pointer into another space", node.expr);
    if (op.feature == Feature::kClusters && is_child_) refuse(lane, "a child is in no cluster", node.expr);
    pointer.is_cluster_mapped = op.feature == Feature::kClusters ? 1 : 0;
    return to_word(pointer);
  });
}

}  // namespace warpdiff::interp
