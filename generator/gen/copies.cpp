// Asynchronous copies: ring buffers that are filled some trips ahead, and bulk stores.
#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/handovers.h"
#include "generator/gen/rules.h"
#include "generator/gen/shared.h"

namespace warpdiff::gen {
namespace {

// How a stage of a ring is filled.
struct Transport {
  std::function<void(const Expr& trip, const Expr& stage)> start;
  std::function<void()> after_start = [] {};  // Also on trips with nothing left to start.
  std::function<void(const Expr& trip, const Expr& stage)> wait;
};

Expr stage_of(Context& context, const Expr& trip, uint32_t stages) {
  if (trip.kind == Expr::Kind::kConstant || stages == 1) return word(trip.bits % stages);
  return std::has_single_bit(stages) || !context.has(Feature::kDivide) ? compute("and", {trip, word(stages - 1)})
                                                                       : compute("rem", {trip, word(stages)});
}

Expr parity_of(const Expr& trip, uint32_t stages) {
  if (trip.kind == Expr::Kind::kConstant) return word(trip.bits / stages % 2);
  const Expr round = std::has_single_bit(stages) ? compute("shr", {trip, word(std::countr_zero(stages))})
                                                 : compute("div", {trip, word(stages)});
  return compute("and", {round, word(1)});
}

struct Ring {
  uint32_t stages = 1;
  uint32_t ahead = 0;  // At most two, which is the fewest trips.
  bool loops = false;
};

Ring draw_ring(Context& context) {
  if (!can_make_trips(context) || context.rng.percent(20)) return {};
  const uint32_t stages = context.chance(Feature::kDivide, 40) ? 3 : context.rng.pick({1, 2, 2, 2, 4});
  return {stages, context.rng.below(std::min(stages, 3U)), true};
}

// `release` must keep the next start from overtaking this trip's readers.
void add_ring(Context& context, const Ring& ring, const Tile& tile, const Transport& transport,
              const std::function<void()>& release) {
  const Expr count = ring.loops ? draw_trip_count(context) : word(1);
  for (uint32_t trip = 0; trip < ring.ahead; ++trip) {
    transport.start(word(trip), word(trip));
    transport.after_start();
  }
  const auto make_trip = [&](const Expr& trip) {
    const Expr later = ring.ahead == 0 ? trip : compute("add", {trip, word(ring.ahead)});
    const auto start = [&] { transport.start(later, stage_of(context, later, ring.stages)); };
    ring.ahead == 0
        ? start()
        : context.append({If{compute("lt", {later, count}), nested(context, context.frame.convergence, start)}});
    transport.after_start();
    add_other_work(context);
    const Expr stage = stage_of(context, trip, ring.stages);
    transport.wait(trip, stage);
    read_stage(context, tile, stage);
    release();
  };
  ring.loops ? add_trips(context, count, make_trip) : make_trip(word(0));
}

void async_ring(Context& context) {
  const IntrinsicRow& copy = pick_row(context, Role::kAsyncCopy);
  const Ring ring = draw_ring(context);
  const uint32_t size = context.block_size();
  const Tile to = shared_tile(context, ring.stages, size, copy.parameters[0].bytes);
  const Tile from = input_tile(context, size, to.slot_bytes);
  const Expr slot = permuted_thread(context);
  wait_for_earlier_readers(context);
  Transport transport = {.start = [&](const Expr& trip, const Expr& stage) {
    const Expr source = context.rng.percent(60) ? builtin(Builtin::kThread) : any_slot(context, from);
    add_for_effect(context, copy,
                   {slot_of(context, to, stage, slot), slot_of(context, from, input_stage(context, trip), source)});
  }};
  if (context.chance(Feature::kMbarriers, 40)) {
    const Expr full = new_mbarriers(context, std::vector(ring.stages, size));
    add_barrier(context);
    transport.start = [&, start = transport.start](const Expr& trip, const Expr& stage) {
      start(trip, stage);
      add_for_effect(context, "@mbarrier_arrive_after_copies", {element(full, stage)});
    };
    transport.wait = [&](const Expr& trip, const Expr& stage) {
      wait_on_mbarrier(context, element(full, stage), parity_of(trip, ring.stages));
    };
    add_ring(context, ring, to, transport, [&] { add_barrier(context); });
    return retire_mbarriers(context, full, ring.stages);
  }
  const bool has_groups = ring.ahead > 0 || context.rng.percent(50);
  if (has_groups) transport.after_start = [&] { add_for_effect(context, "@cp_async_commit_group"); };
  transport.wait = [&](const Expr&, const Expr&) {
    has_groups ? add_for_effect(context, "@cp_async_wait_group", {word(ring.ahead)})
               : add_for_effect(context, "@cp_async_wait_all");
    add_barrier(context);
  };
  add_ring(context, ring, to, transport, [&] {
    if (ring.loops && ring.ahead + 1 == ring.stages) add_barrier(context);
  });
}

// A multiple of 16 bytes for any number of threads.
uint32_t bulk_slot_bytes(Context& context) { return context.block_size() % 4 == 0 ? context.rng.pick({4, 16}) : 16; }

void bulk_ring(Context& context) {
  const Ring ring = draw_ring(context);
  const Tile to = shared_tile(context, ring.stages, context.block_size(), bulk_slot_bytes(context));
  const Tile from = input_tile(context, to.slots, to.slot_bytes);
  const bool elects = context.frame.convergence.whole_warps && context.chance(Feature::kElect, 70);
  const IntrinsicRow& load =
      pick_row(context, Role::kBulkLoad, [&](const IntrinsicRow& row) { return is_for_one_thread(row) != elects; });
  const Expr is_leader = elects ? compute("lt", {builtin(Builtin::kThread), word(kWarpSize)}) : is_one_thread(context);
  const Expr full = new_mbarriers(context, std::vector(ring.stages, 1U), true);
  add_barrier(context);
  const uint32_t parts = to.slots % 8 == 0 ? context.rng.between(1, 2) : 1;
  const Transport transport = {
      .start =
          [&](const Expr& trip, const Expr& stage) {
            add_under(context, is_leader, [&] {
              add_for_effect(context, elects ? "@elected_mbarrier_arrive_expect_tx" : "@mbarrier_arrive_expect_tx",
                             {element(full, stage), word(to.stage_bytes())});
              for (uint32_t part = 0; part < parts; ++part) {
                const Expr first = word(part * to.slots / parts);
                add_for_effect(
                    context, load,
                    {slot_of(context, to, stage, first), slot_of(context, from, input_stage(context, trip), first),
                     word(to.stage_bytes() / parts), element(full, stage)});
              }
            });
          },
      .wait =
          [&](const Expr& trip, const Expr& stage) {
            wait_on_mbarrier(context, element(full, stage), parity_of(trip, ring.stages));
          }};
  add_ring(context, ring, to, transport, [&] {
    add_for_effect(context, "@fence_proxy_async");
    add_barrier(context);
  });
  retire_mbarriers(context, full, ring.stages);
}

void bulk_store(Context& context) {
  const IntrinsicRow& store = pick_row(context, Role::kBulkStore);
  const Tile from = shared_tile(context, 1, context.block_size(), bulk_slot_bytes(context));
  const Tile to = output_tile(context, from.slots, from.slot_bytes);
  const Expr block = builtin(Builtin::kBlock);
  const bool runs_again = may_run_again(context);
  wait_for_earlier_readers(context);
  if (store.parameters[0].reads) fill_slot(context, to, block, builtin(Builtin::kThread));
  fill_slot(context, from, word(0), permuted_thread(context));
  add_for_effect(context, "@fence_proxy_async");
  add_barrier(context);
  add_under(context, is_one_thread(context), [&] {
    add_for_effect(
        context, store,
        {slot_of(context, to, block, word(0)), slot_of(context, from, word(0), word(0)), word(from.stage_bytes())});
    add_for_effect(context, "@cp_async_bulk_commit_group");
    add_other_work(context);
    add_for_effect(
        context, runs_again || context.rng.percent(50) ? "@cp_async_bulk_wait_group" : "@cp_async_bulk_wait_group_read",
        {word(0)});
  });
}

bool can_copy(const Context& context) { return in_kernel(context) && has_room_for_tiles(context); }

// Nothing says when a child would see the copy's result.
bool can_copy_out(const Context& context) { return can_copy(context) && !context.has(Feature::kChildLaunches); }

constexpr auto kCopyRules = std::to_array<Rule>({
    {"async ring", Feature::kAsyncCopies, 20, 5, can_copy, async_ring},
    {"bulk ring", Feature::kBulkCopies, 12, 8, can_copy, bulk_ring},
    {"bulk store", Feature::kBulkCopies, 10, 8, can_copy_out, bulk_store},
});

}  // namespace

std::span<const Rule> copy_rules() { return kCopyRules; }

}  // namespace warpdiff::gen
