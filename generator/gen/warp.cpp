#include <algorithm>

#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/guard.h"
#include "generator/gen/intrinsics.h"
#include "generator/gen/objects.h"
#include "generator/gen/rules.h"

namespace warpdiff::gen {
namespace {

using enum Scalar;

bool knows_lanes(const Context& context) { return !context.frame.convergence.is_divergent(); }
const IntrinsicRow& pick_collective(Context& context, Feature feature) {
  return pick_row(context, Role::kCollective, [=](const IntrinsicRow& row) { return row.feature == feature; });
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
Expr contribution(Context& context, const IntrinsicRow& row) {
  const Scalar type = row.parameters[row.effects.convergence == Group::kMaskedWarp ? 1 : 0].value.type;
  if (type == kBool) return row.results[0] == kBool ? any_test(context).condition : condition(context);
  Expr value = context.rng.percent(row.name.starts_with("match_all") ? 50 : context.swarm.known_percent)
                   ? uniform_expression(context, type, 1)
                   : expression(context, type, context.rng.between(0, 2));
  return row.name.starts_with("match") ? compute("and", {value, constant(type, context.rng.pick({1, 3, 0x81}))})
                                       : value;
}

// Into a variable that is free, or a new one.
void assign_collective(Context& context, const IntrinsicRow& row, std::vector<Expr> operands) {
  while (operands.size() < row.parameters.size())
    operands.push_back(draw_operand(context, row.parameters[operands.size()]));
  Object& target = pick_variable(context);
  if (target.place.type != Type{row.results[0]} || target.unread || target.changed || target.observed) {
    context.introduce({.place = add_intrinsic(context, row, std::move(operands))[0], .writable = true, .unread = true});
    return;
  }
  context.append({Intrinsic{&row, std::move(operands), {target.place}}});
  target.unread = true;
}

void warp_operation(Context& context, Feature feature) {
  const IntrinsicRow& row = pick_collective(context, feature);
  const Expr mask = *context.frame.convergence.warp_mask;
  std::vector<Expr> operands = {contribution(context, row)};
  if (row.effects.convergence == Group::kMaskedWarp) operands.insert(operands.begin(), mask);
  const std::string_view family = std::string_view(row.name).substr(0, row.name.find('.'));
  if (family.starts_with("shfl") && (!in_whole_warps(context) || context.rng.percent(50))) {
    operands.push_back(in_whole_warps(context) ? constant_for(row.parameters[2].value, context.rng)
                                               : source_within(context, family, mask));
    if (family == "shfl" && !in_whole_warps(context)) operands.push_back(word(0));
  }
  assign_collective(context, row, std::move(operands));
}

void counting_barrier(Context& context) {
  const IntrinsicRow& row = pick_collective(context, Feature::kCountingBarriers);
  const Expr result = add_intrinsic(context, row, {contribution(context, row)})[0];
  context.introduce({.place = result, .writable = true, .uniform = true, .unread = true});
}

void add_warp_barrier(Context& context) {
  add_for_effect(context, "@syncwarp", {*context.frame.convergence.warp_mask});
}

// A ballot before a divergent branch tells each arm which lanes are in it.
void branch_with_masks(Context& context) {
  const Expr outer = *context.frame.convergence.warp_mask;
  const Expr taken = context.declare_local('c', {kBool});
  const Expr mask = context.declare_local('m', {kU32});
  context.assign(taken, condition(context));
  context.append({Intrinsic{&intrinsic_named("ballot.bool"), {outer, taken}, {mask}}});
  const Convergence then_flow = {.warp_mask = mask};
  const Convergence else_flow = {.warp_mask = compute("xor", {outer, mask})};
  add_branch(context, taken, then_flow, else_flow);
  Block last = nested(context, then_flow, [&] { warp_operation(context, Feature::kWarp); });
  std::ranges::move(last, std::back_inserter(std::get<If>(context.frame.block.back().node).then_body));
}

// Through shared memory, with only the warp's own barrier in between.
void exchange_in_warp(Context& context) {
  const Expr mask = *context.frame.convergence.warp_mask;
  const Scalar type = any_type(context);
  const Expr array =
      context.declare_global('s', {.type = array_of({type}, context.block_size()), .storage = Storage::kShared});
  const Expr thread = builtin(Builtin::kThread);
  if (may_run_again(context)) add_warp_barrier(context);
  context.assign(element(array, thread), expression(context, type));
  add_warp_barrier(context);
  const Expr flips = context.rng.percent(60) ? word(context.rng.between(1, kWarpSize - 1))
                                             : compute("and", {leaf(context, kU32), word(kWarpSize - 1)});
  const Expr partner = compute("xor", {thread, flips});
  absorb(context, element(array, in_whole_warps(context) ? partner : select(has_lane(mask, partner), partner, thread)));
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
     [](const Context& context) {
       // On another trip other lanes might come, and these would not have waited for them.
       return context.has(Feature::kShared) &&
              (in_whole_warps(context) || (knows_lanes(context) && !may_run_again(context)));
     },
     exchange_in_warp},
    {"mma", Feature::kMma, 12, 1, in_whole_warps, [](Context& context) { warp_operation(context, Feature::kMma); }},
    {"movmatrix", Feature::kMatrixMoves, 4, 1, in_whole_warps,
     [](Context& context) { warp_operation(context, Feature::kMatrixMoves); }},
    {"counting barrier", Feature::kCountingBarriers, 12, 1, in_whole_block, counting_barrier},
});

}  // namespace

std::span<const Rule> warp_rules() { return kWarpRules; }

}  // namespace warpdiff::gen
