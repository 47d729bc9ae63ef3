#include "generator/sweep/contexts.h"

#include "generator/gen/guard.h"
#include "generator/ir/build.h"
#include "generator/ops/rows.h"

namespace warpdiff {
namespace {

Scalar operand_type(const Placement& place) { return place.socket.operand().type; }
Scalar result_type(const Placement& place) { return place.socket.op->result; }

// The integers that a context works in, for a value of any type.
Scalar integer_for(Scalar type) { return is_integer(type) ? type : Scalar::kU32; }

Expr applied(Draft& draft, const Placement& place, const Expr& value) {
  return draft.apply(*place.socket.op, draft.around(place.socket, value, place.sides, {value}));
}

Expr some_constant(Draft& draft, Scalar type) { return constant_for({type}, draft.rng); }

Expr compared(Draft& draft, Expr value, Expr other) {
  const char* relation = draft.rng.pick({"lt", "le", "gt", "ge", "lt", "gt", "eq", "ne"});
  return binary(relation, std::move(value), std::move(other));
}

Expr run_time_condition(Draft& draft) {
  const Scalar type = draft.rng.pick({Scalar::kI32, Scalar::kU32});
  Expr left = draft.input(type);
  return binary("lt", std::move(left), draft.input(type));
}

void add_if(Draft& draft, Expr condition, Block then_body, Block else_body = {}) {
  draft.add({If{std::move(condition), std::move(then_body), std::move(else_body)}});
}

template <bool kIsSigned>
void add_bounded(Draft& draft, const Placement& place) {
  const Scalar type = operand_type(place);
  const Expr value = draft.local_holding(draft.input(type));
  const Expr result = draft.local_holding(draft.input(result_type(place)));
  const auto bound = [&] {
    if (type == Scalar::kBool) return Expr(value);
    const Scalar seen_as = !is_integer(type) ? type : ops::integer_type(bits_of(type), kIsSigned);
    Expr limit = draft.rng.percent(85) ? some_constant(draft, seen_as) : draft.input(seen_as);
    return compared(draft, convert(value, seen_as), std::move(limit));
  };
  Block guarded = {{Assign{result, applied(draft, place, value)}}};
  if (draft.rng.percent(30)) guarded = {{If{bound(), std::move(guarded)}}};
  Expr condition = bound();
  // What a comparison rules out is known in the other arm.
  if (draft.rng.percent(70)) {
    add_if(draft, std::move(condition), std::move(guarded));
  } else {
    add_if(draft, std::move(condition), {{Assign{result, some_constant(draft, result_type(place))}}},
           std::move(guarded));
  }
  draft.store(result);
}

void add_joined_constants(Draft& draft, const Placement& place) {
  const auto merged_constant = [&] { return constant_for(place.socket.operand(), draft.rng); };
  const Expr value = draft.local_holding(merged_constant());
  for (int joins = draft.rng.between(1, 2); joins > 0; --joins) {
    Block then_body = {{Assign{value, merged_constant()}}};
    Block else_body;
    if (draft.rng.percent(40)) else_body.push_back({Assign{value, merged_constant()}});
    add_if(draft, run_time_condition(draft), std::move(then_body), std::move(else_body));
  }
  draft.store(applied(draft, place, value));
}

void add_both_arms(Draft& draft, const Placement& place) {
  const Expr value = draft.local_holding(draft.input(operand_type(place)));
  const Expr result = draft.new_local("v", result_type(place));
  Block then_body = {{Assign{result, applied(draft, place, value)}}};
  const Expr other = draft.rng.percent(60) ? value : draft.input(operand_type(place));
  Block else_body = {{Assign{result, applied(draft, place, other)}}};
  add_if(draft, run_time_condition(draft), std::move(then_body), std::move(else_body));
  draft.store(result);
}

// ptxas has arithmetic of its own for these, which optimised PTX seldom needs.
void add_known_value(Draft& draft, const Placement& place) {
  for (int tries = 0; tries < 3; ++tries) {
    const Expr value = draft.local_holding(constant_for(place.socket.operand(), draft.rng));
    std::vector<Expr> operands;
    for (const Operand& operand : place.socket.op->operands) {
      const bool is_known = tries > 0 || place.sides == Sides::kConstant || draft.rng.percent(50);
      operands.push_back(is_known ? constant_for(operand, draft.rng) : draft.input(operand.type));
    }
    operands[place.socket.position] = value;
    draft.store(draft.apply(*place.socket.op, std::move(operands)));
  }
}

Stmt updating(Draft& draft, const Placement& place, const Expr& value) {
  return {Assign{value, convert(applied(draft, place, value), operand_type(place))}};
}

void add_one_arm(Draft& draft, const Placement& place) {
  const Expr value = draft.local_holding(draft.input(operand_type(place)));
  Block then_body = {updating(draft, place, value)};
  add_if(draft, run_time_condition(draft), std::move(then_body));
  draft.store(value);
}

Loop counted_loop(Draft& draft, const Expr& counter) {
  return draft.counted_loop(counter, [&] { return draft.input(Scalar::kI32); });
}

void add_carried_round_loop(Draft& draft, const Placement& place) {
  const Scalar type = operand_type(place);
  const Expr value = draft.local_holding(draft.rng.percent(30) ? some_constant(draft, type) : draft.input(type));
  Loop loop = counted_loop(draft, draft.new_local("n", Scalar::kI32));
  loop.body = {updating(draft, place, value)};
  draft.add({std::move(loop)});
  draft.store(value);
}

void add_live_out_of_loop(Draft& draft, const Placement& place) {
  const Expr result = draft.local_holding(some_constant(draft, result_type(place)));
  const Expr counter = draft.new_local("n", Scalar::kI32);
  Loop loop = counted_loop(draft, counter);
  const Expr value = draft.rng.percent(70) ? counter : draft.local_holding(draft.input(operand_type(place)));
  loop.body = {{Assign{result, applied(draft, place, value)}}};
  draft.add({std::move(loop)});
  draft.store(result);
}

void add_after_empty_loop(Draft& draft, const Placement& place) {
  const Expr counter = draft.new_local("n", Scalar::kI32);
  draft.add({counted_loop(draft, counter)});
  draft.store(applied(draft, place, counter));
}

void add_deciding_branch(Draft& draft, const Placement& place) {
  const Scalar type = result_type(place);
  const Expr decider = draft.local_holding(applied(draft, place, draft.input(operand_type(place))));
  const Expr result = draft.local_holding(draft.input(Scalar::kU32));
  Expr condition = decider;
  if (type != Scalar::kBool)
    condition = compared(draft, decider, draft.rng.percent(50) ? constant(type, 0) : some_constant(draft, type));
  Expr step = draft.rng.percent(50) ? convert(decider, Scalar::kU32) : constant(Scalar::kU32, 1);
  add_if(draft, std::move(condition), {{Assign{result, binary("add", result, std::move(step))}}});
  draft.store(result);
}

// Shifts and masks that leave only zeros or only ones at one end, or copies of the sign.
template <bool kAtLowEnd>
void add_known_bits(Draft& draft, const Placement& place) {
  const Scalar type = integer_for(operand_type(place));
  const int width = bits_of(type);
  const int known =
      draft.rng.pick({1, width / 4, width / 2, width - width / 4, width - 1, draft.rng.between(1, width - 1)});
  const Word mask = kAtLowEnd ? low_mask(known) : ~low_mask(width - known);
  const Expr input = draft.input(type);
  const Expr value =
      draft.rng.pick({binary(kAtLowEnd ? "shl" : "shr", input, constant(Scalar::kU32, known)),
                      binary("and", input, constant(type, ~mask)), binary("or", input, constant(type, mask))});
  draft.store(applied(draft, place, value));
}

// 1 if adding or subtracting `right` carries or borrows, as multi-word code finds out.
Expr carry_of(Draft& draft, const Expr& left, const Expr& right) {
  Expr carries = draft.rng.percent(60) ? binary("lt", binary("add", left, right), left) : binary("lt", left, right);
  return convert(std::move(carries), left.type.scalar);
}

void add_carry_in(Draft& draft, const Placement& place) {
  const Scalar type = kind_of(integer_for(operand_type(place)));
  const Expr low = draft.local_holding(draft.input(type));
  Expr carry = carry_of(draft, low, draft.input(type));
  if (draft.rng.percent(70)) {
    const char* family = draft.rng.pick({"add", "sub"});
    carry = binary(family, draft.input(type), std::move(carry));
  }
  draft.store(applied(draft, place, carry));
}

void add_carry_out(Draft& draft, const Placement& place) {
  const Scalar type = kind_of(integer_for(result_type(place)));
  const Expr low = draft.local_holding(convert(applied(draft, place, draft.input(operand_type(place))), type));
  const Expr other = draft.input(type);
  const Expr high = draft.input(type);
  const Op* with_flag = find_op(ops::join({draft.rng.pick({"ptx_addc.", "ptx_subc."}), info(type).name}));
  if (with_flag != nullptr && draft.allowed.has(with_flag->feature) && draft.rng.percent(50)) {
    draft.store(operation(*with_flag, {low, other, high, constant(type, 0)}));
  } else {
    draft.store(binary("add", high, carry_of(draft, low, other)));
  }
}

constexpr auto kContexts = std::to_array<SweepContext>({
    {"bounded by a signed comparison", add_bounded<true>, Feature::kBranches},
    {"bounded by an unsigned comparison", add_bounded<false>, Feature::kBranches},
    {"constants merged at a join", add_joined_constants, Feature::kBranches},
    {"in both arms", add_both_arms, Feature::kBranches},
    {"in one arm", add_one_arm, Feature::kBranches},
    {"deciding a branch", add_deciding_branch, Feature::kBranches},
    {"carried round a loop", add_carried_round_loop, Feature::kLoops},
    {"live out of a loop", add_live_out_of_loop, Feature::kLoops},
    {"after an empty loop", add_after_empty_loop, Feature::kLoops},
    {"a constant", add_known_value, Feature::kCore},
    {"known low bits", add_known_bits<true>, Feature::kCore},
    {"known high bits", add_known_bits<false>, Feature::kCore},
    {"carry in", add_carry_in, Feature::kCore},
    {"carry out", add_carry_out, Feature::kCore},
});

}  // namespace

std::span<const SweepContext> all_contexts() { return kContexts; }

}  // namespace warpdiff
