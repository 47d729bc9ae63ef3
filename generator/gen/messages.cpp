// Threads that hand data on with less than a barrier of the block: by flags, mbarriers or named barriers.
#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/handovers.h"
#include "generator/gen/objects.h"
#include "generator/gen/rules.h"
#include "generator/gen/shared.h"

namespace warpdiff::gen {
namespace {

Tile message_tile(Context& context, uint32_t stages, uint32_t slots) {
  return shared_tile(context, stages, slots, context.rng.pick({4, 4, 8, 16}));
}

// Every thread signals before it waits, so its partner is sure to come.
void pass_by_flags(Context& context) {
  const uint32_t size = context.block_size();
  const bool is_global = !may_run_again(context) && context.rng.percent(35);
  const RowTest fits = [&](const IntrinsicRow& row) {
    return can_use(row, is_global ? Space::kGlobal : Space::kShared);
  };
  const IntrinsicRow& signal = pick_row(context, Role::kSignal, fits);
  const bool is_counted = signal.commutes && context.rng.percent(60);
  const Tile data = message_tile(context, 1, size);
  const Tile flags = is_global ? output_tile(context, size, 4) : shared_tile(context, 1, size, 4);
  const Expr stage = is_global ? builtin(Builtin::kBlock) : word(0);
  const Expr thread = builtin(Builtin::kThread);
  if (!is_global) {
    wait_for_earlier_readers(context);
    context.assign(slot_of(context, flags, stage, thread), word(0));
    add_barrier(context);
  }
  const uint32_t step = context.rng.between(1, 9);
  fill_slot(context, data, word(0), thread);
  add_for_effect(context, signal, {slot_of(context, flags, stage, is_counted ? word(0) : thread), word(step)});
  add_other_work(context);
  const Expr partner = permuted_thread(context);
  const IntrinsicRow& await = pick_row(context, Role::kAwait, fits);
  add_for_effect(
      context, await,
      {slot_of(context, flags, stage, is_counted ? word(0) : partner), word(is_counted ? step * size : step)});
  read_slot(context, data, word(0), partner);
}

void pass_by_mbarrier(Context& context) {
  const Tile data = message_tile(context, 1, context.block_size());
  const Expr mbarriers = new_mbarriers(context, {context.block_size()});
  const Expr mbarrier = element(mbarriers, 0);
  add_barrier(context);
  fill_slot(context, data, word(0), permuted_thread(context));
  if (context.rng.percent(35)) {
    add_for_effect(context, "@mbarrier_arrive_and_wait", {mbarrier});
  } else {
    add_for_effect(context, pick_row(context, Role::kMbarrierArrive), {mbarrier});
    add_other_work(context);
    wait_on_mbarrier(context, mbarrier, word(0));
  }
  read_stage(context, data, word(0));
  if (may_run_again(context)) add_barrier(context);
  retire_mbarriers(context, mbarriers, 1);
}

// Each group of warps has a barrier of its own. The block's barrier then frees their numbers for others.
void pass_in_groups(Context& context) {
  const uint32_t group = context.block_size() % 64 == 0 ? context.rng.pick({32, 64}) : 32;
  const Tile data = message_tile(context, 1, context.block_size());
  const Expr thread = builtin(Builtin::kThread);
  fill_slot(context, data, word(0), thread);
  const Expr number =
      compute("add", {compute("shr", {thread, word(std::countr_zero(group))}), word(context.rng.between(1, 8))});
  add_for_effect(context, "@barrier_sync", {number, word(group)});
  read_slot(context, data, word(0), compute("xor", {thread, word(1 + context.rng.below(group - 1))}));
  add_barrier(context);
}

// What each side does around its turn on a stage.
struct Handshake {
  using Step = std::function<void(const Expr& trip, const Expr& stage)>;
  Step before_producing, after_producing, before_consuming, after_consuming;
};

// The first warps fill the stages in turn, and the others empty them.
void add_producers_and_consumers(Context& context, const Tile& tile, const Expr& count, const Handshake& handshake,
                                 const IntrinsicRow* copy) {
  const Convergence flow = context.frame.convergence.within_warps();
  const Expr thread = builtin(Builtin::kThread);
  const auto side = [&](const Handshake::Step& before, const Handshake::Step& work, const Handshake::Step& after) {
    return nested(context, flow, [&] {
      add_trips(context, count, [&](const Expr& trip) {
        const Expr stage = tile.stages == 1 ? word(0) : compute("and", {trip, word(1)});
        before(trip, stage);
        work(trip, stage);
        after(trip, stage);
        add_other_work(context);
      });
    });
  };
  const auto produce = [&](const Expr& trip, const Expr& stage) {
    if (copy == nullptr) return fill_slot(context, tile, stage, thread);
    const Tile from = input_tile(context, tile.slots, tile.slot_bytes);
    add_for_effect(context, *copy,
                   {slot_of(context, tile, stage, thread), slot_of(context, from, input_stage(context, trip), thread)});
    add_for_effect(context, "@cp_async_wait_all");
  };
  If roles = {compute("lt", {thread, word(tile.slots)}),
              side(handshake.before_producing, produce, handshake.after_producing)};
  roles.else_body = side(
      handshake.before_consuming, [&](const Expr&, const Expr& stage) { read_stage(context, tile, stage); },
      handshake.after_consuming);
  if (context.rng.percent(40)) {
    roles.condition = compute("ge", {thread, word(tile.slots)});
    std::swap(roles.then_body, roles.else_body);
  }
  context.append({std::move(roles)});
  add_barrier(context);
}

template <Feature kFeature>
void specialise_warps(Context& context) {
  const uint32_t size = context.block_size();
  const uint32_t producers = size > 64 && context.rng.percent(30) ? 64 : 32;
  const uint32_t stages = context.rng.between(1, 2);
  const IntrinsicRow* copy =
      in_kernel(context) && context.chance(Feature::kAsyncCopies, 70) ? &pick_row(context, Role::kAsyncCopy) : nullptr;
  const Tile tile = copy != nullptr ? shared_tile(context, stages, producers, copy->parameters[0].bytes)
                                    : message_tile(context, stages, producers);
  const Expr count = draw_trip_count(context);
  const auto second = [=](const Expr& stage, uint32_t first) {
    return stages == 1 ? word(first + 1) : compute("add", {stage, word(first + 2)});
  };
  if (kFeature == Feature::kNamedBarriers) {
    const auto full = [](const Expr& stage) { return stage == word(0) ? word(1) : compute("add", {stage, word(1)}); };
    const auto at = [&](const char* name, const Expr& number) { add_for_effect(context, name, {number, word(size)}); };
    return add_producers_and_consumers(
        context, tile, count,
        {[&](const Expr& trip, const Expr& stage) {
           add_under(context, compute("ge", {trip, word(stages)}), [&] { at("@barrier_sync", second(stage, 1)); });
         },
         [&](const Expr&, const Expr& stage) { at("@barrier_arrive", full(stage)); },
         [&](const Expr&, const Expr& stage) { at("@barrier_sync", full(stage)); },
         [&](const Expr& trip, const Expr& stage) {
           add_under(context, compute("lt", {compute("add", {trip, word(stages)}), count}),
                     [&] { at("@barrier_arrive", second(stage, 1)); });
         }},
        copy);
  }
  std::vector<uint32_t> arrivals(stages, producers);
  arrivals.resize(size_t{2} * stages, size - producers);
  const Expr mbarriers = new_mbarriers(context, arrivals);
  add_barrier(context);
  const auto parity = [=](const Expr& trip) {
    return compute("and", {stages == 1 ? trip : compute("shr", {trip, word(1)}), word(1)});
  };
  const auto arrive = [&](const Expr& index) {
    add_for_effect(context, pick_row(context, Role::kMbarrierArrive), {element(mbarriers, index)});
  };
  add_producers_and_consumers(
      context, tile, count,
      {[&](const Expr& trip, const Expr& stage) {
         wait_on_mbarrier(context, element(mbarriers, second(stage, 0)), compute("xor", {parity(trip), word(1)}));
       },
       [&](const Expr&, const Expr& stage) { arrive(stage); },
       [&](const Expr& trip, const Expr& stage) { wait_on_mbarrier(context, element(mbarriers, stage), parity(trip)); },
       [&](const Expr&, const Expr& stage) { arrive(second(stage, 0)); }},
      copy);
  if (!may_run_again(context)) return;
  // Only a thread that has seen their last phases may retire them.
  for (uint32_t stage = 0; stage < stages; ++stage) {
    const Expr phases = compute("shr", {compute("add", {count, word(stages - 1 - stage)}), word(stages - 1)});
    wait_on_mbarrier(context, element(mbarriers, stages + stage),
                     compute("xor", {compute("and", {phases, word(1)}), word(1)}));
  }
  add_barrier(context);
  retire_mbarriers(context, mbarriers, arrivals.size());
}

void add_fence(Context& context) { add_for_effect(context, pick_row(context, Role::kFence)); }

bool can_pass_in_warps(const Context& context) {
  return has_room_for_tiles(context) && context.frame.convergence.whole_warps;
}

bool can_specialise(const Context& context) {
  return can_pass_in_warps(context) && context.block_size() > kWarpSize && can_make_trips(context);
}

constexpr auto kMessageRules = std::to_array<Rule>({
    {"flags", Feature::kMemoryOrders, 8, 6,
     [](const Context& context) { return context.has(Feature::kShared) && has_room_for_tiles(context); },
     pass_by_flags},
    {"fence", Feature::kMemoryOrders, 4, 1, [](const Context& context) { return !context.frame.is_pure; }, add_fence},
    {"mbarrier", Feature::kMbarriers, 8, 6, has_room_for_tiles, pass_by_mbarrier},
    {"producers by mbarrier", Feature::kMbarriers, 12, 8, can_specialise, specialise_warps<Feature::kMbarriers>},
    {"groups of warps", Feature::kNamedBarriers, 8, 4, can_pass_in_warps, pass_in_groups},
    {"producers by named barrier", Feature::kNamedBarriers, 12, 8, can_specialise,
     specialise_warps<Feature::kNamedBarriers>},
});

}  // namespace

std::span<const Rule> message_rules() { return kMessageRules; }

}  // namespace warpdiff::gen
