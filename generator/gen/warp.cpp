#include <algorithm>

#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/guard.h"
#include "generator/gen/objects.h"
#include "generator/gen/rules.h"

namespace warpdiff::gen {
namespace {

using enum Scalar;

bool knows_lanes(const Context& context) { return !context.frame.convergence.is_divergent(); }
bool in_whole_warps(const Context& context) { return context.frame.convergence.whole_warps; }

const Op& pick_row(Context& context, Feature feature) {
  return context.rng.weighted(all_ops(), [&](const Op& op) {
    return op.feature == feature && context.swarm.permits(op) ? op.weight * context.swarm.liking_for(op.family()) : 0;
  });
}

Expr has_lane(const Expr& mask, const Expr& lane) {
  return convert(compute("and", {compute("shr", {mask, compute("and", {lane, word(kWarpSize - 1)})}), word(1)}), kBool);
}

// A shuffle's lane operand for a mask with gaps: a lane whose source is absent reads from itself.
Expr source_within(Context& context, std::string_view family, const Expr& mask) {
  const Expr lane = builtin(Builtin::kLane);
  const Expr wanted = context.rng.percent(65) ? word(context.rng.pick({1, 1, 2, 3, 4, 8, 16, 31}))
                                              : compute("and", {leaf(context, kU32), word(kWarpSize - 1)});
  if (family == "shfl") return select(has_lane(mask, wanted), wanted, lane);
  const char* step = family == "shfl_xor" ? "xor" : family == "shfl_up" ? "sub" : "add";
  return select(has_lane(mask, compute(step, {lane, wanted})), wanted, word(0));
}

// Votes and matches say little unless lanes often agree.
Expr contribution(Context& context, const Op& op) {
  const Scalar type = op.operands[op.group == Group::kWarp ? 1 : 0].type;
  if (type == kBool) return op.result == kBool ? any_test(context).condition : condition(context);
  Expr value = op.family() == "match_all" && context.rng.percent(50)
                   ? uniform_expression(context, type, 1)
                   : expression(context, type, context.rng.between(0, 2));
  return op.family().starts_with("match") ? compute("and", {value, constant(type, context.rng.pick({1, 3, 0x81}))})
                                          : value;
}

void assign_collective(Context& context, Expr value) {
  Object& target = pick_variable(context);
  if (target.place.type != value.type || target.unread || target.changed || target.observed) {
    new_variable(context, std::move(value));
    return;
  }
  context.assign(target.place, std::move(value));
  target.unread = true;
}

void warp_operation(Context& context, Feature feature) {
  const Op& op = pick_row(context, feature);
  const Expr mask = *context.frame.convergence.warp_mask;
  std::vector<Expr> operands = {mask, contribution(context, op)};
  if (op.family().starts_with("shfl") && !in_whole_warps(context)) {
    operands.push_back(source_within(context, op.family(), mask));
    operands.push_back(op.family() == "shfl" ? word(0) : constant_for(op.operands[3], context.rng));
  }
  assign_collective(context, application(context, op, 1, std::move(operands)));
}

void counting_barrier(Context& context) {
  const Op& op = pick_row(context, Feature::kCountingBarriers);
  Object& result = new_variable(context, operation(op, {contribution(context, op)}));
  result.uniform = true;
}

void add_warp_barrier(Context& context) { context.append({Barrier{context.frame.convergence.warp_mask}}); }

// A ballot before a divergent branch tells each arm which lanes are in it.
void branch_with_masks(Context& context) {
  const Expr outer = *context.frame.convergence.warp_mask;
  const Expr taken = context.declare_local('c', {kBool});
  const Expr mask = context.declare_local('m', {kU32});
  context.assign(taken, condition(context));
  context.assign(mask, operation(op_for("ballot", kBool), {outer, taken}));
  const Convergence then_flow = {.warp_mask = mask};
  const Convergence else_flow = {.warp_mask = compute("xor", {outer, mask})};
  add_branch(context, taken, then_flow, else_flow);
  Block last = nested(context, then_flow, [&] { warp_operation(context, Feature::kWarp); });
  std::ranges::move(last, std::back_inserter(std::get<If>(context.frame.block.back().node).then_body));
}

// Through shared memory, with only the warp's own barrier in between.
void exchange_in_warp(Context& context) {
  const Scalar type = any_type(context);
  const Expr array =
      context.declare_global('s', {.type = array_of({type}, context.block_size()), .storage = Storage::kShared});
  const Expr thread = builtin(Builtin::kThread);
  if (may_run_again(context)) add_warp_barrier(context);
  context.assign(element(array, thread), expression(context, type));
  add_warp_barrier(context);
  const Expr flips = context.rng.percent(60) ? word(context.rng.between(1, kWarpSize - 1))
                                             : compute("and", {leaf(context, kU32), word(kWarpSize - 1)});
  absorb(context, element(array, compute("xor", {thread, flips})));
}

constexpr auto kWarpRules = std::to_array<Rule>({
    {"warp operation", Feature::kWarp, 22, 1, knows_lanes,
     [](Context& context) { warp_operation(context, Feature::kWarp); }},
    {"masked branch", Feature::kWarp, 8, 5,
     [](const Context& context) {
       return knows_lanes(context) && can_nest(context) && context.has(Feature::kBranches);
     },
     branch_with_masks},
    {"warp barrier", Feature::kWarp, 1, 2, knows_lanes, add_warp_barrier},
    {"warp exchange", Feature::kWarp, 6, 3,
     [](const Context& context) { return in_whole_warps(context) && context.has(Feature::kShared); }, exchange_in_warp},
    {"mma", Feature::kMma, 12, 1, in_whole_warps, [](Context& context) { warp_operation(context, Feature::kMma); }},
    {"counting barrier", Feature::kCountingBarriers, 12, 1, in_whole_block, counting_barrier},
});

}  // namespace

std::span<const Rule> warp_rules() { return kWarpRules; }

}  // namespace warpdiff::gen
