// Blocks that use each other's shared memory. Each rule lets the cluster meet before and after, so all its blocks are
// running in between.
#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/handovers.h"
#include "generator/gen/rules.h"
#include "generator/gen/shared.h"

namespace warpdiff::gen {
namespace {

void meet_cluster(Context& context) {
  if (context.rng.percent(70)) return add_for_effect(context, pick_row(context, Role::kClusterSync));
  add_for_effect(context, "@cluster_arrive");
  add_other_work(context);
  add_for_effect(context, "@cluster_wait");
}

// Another block's, and a different one in each block.
Expr other_rank(Context& context) {
  const uint32_t size = context.program.shape.cluster;
  const Expr own =
      context.rng.percent(50) ? add_intrinsic(context, intrinsic_named("@cluster_rank"))[0] : builtin(Builtin::kBlock);
  const char* family = context.rng.pick({"add", "xor"});
  return compute("and", {compute(family, {own, word(1 + context.rng.below(size - 1))}), word(size - 1)});
}

Expr any_rank(Context& context) {
  return context.rng.percent(50) ? other_rank(context)
                                 : convert(index_below(context, context.program.shape.cluster), Scalar::kU32);
}

Tile filled_tile(Context& context, const IntrinsicRow& row) {
  const Parameter& memory = row.parameters[0];
  const Scalar type = memory.is_typed ? memory.value.type : Scalar::kU32;
  const Tile tile = shared_tile(context, 1, context.block_size(), std::max<uint32_t>(memory.bytes, 4), type);
  if (type == Scalar::kU32) {
    fill_slot(context, tile, word(0), permuted_thread(context));
  } else {
    const Expr place = slot_of(context, tile, word(0), permuted_thread(context));
    context.assign(place, expression(context, type));
  }
  return tile;
}

// The operands up to the last so many.
std::vector<Expr> place_and_values(Context& context, const IntrinsicRow& row, Expr place, size_t left) {
  std::vector<Expr> operands = {std::move(place)};
  while (operands.size() + left < row.parameters.size())
    operands.push_back(draw_operand(context, row.parameters[operands.size()]));
  return operands;
}

void read_remotely(Context& context) {
  const IntrinsicRow& load = pick_row(context, Role::kRemoteLoad);
  const Tile tile = filled_tile(context, load);
  meet_cluster(context);
  const auto read = [&] {
    absorb_all(context, add_intrinsic(context, load,
                                      {slot_of(context, tile, word(0), any_slot(context, tile)), any_rank(context)}));
  };
  can_make_trips(context) && context.rng.percent(35)
      ? add_trips(context, draw_trip_count(context), [&](const Expr&) { read(); })
      : add_maybe_under_condition(context, read);
  meet_cluster(context);
}

void store_remotely(Context& context, const IntrinsicRow& store, const Tile& tile, const Expr& rank) {
  add_maybe_under_condition(context, [&] {
    const Expr slot = store.commutes ? any_slot(context, tile) : permuted_thread(context);
    std::vector<Expr> operands = place_and_values(context, store, slot_of(context, tile, word(0), slot), 1);
    operands.push_back(rank);
    add_for_effect(context, store, std::move(operands));
  });
}

void write_remotely(Context& context) {
  const IntrinsicRow& store = pick_row(context, Role::kRemoteStore);
  const Tile tile = filled_tile(context, store);
  const bool uses_mbarrier = context.chance(Feature::kMbarriers, 50);
  const Expr mbarrier = uses_mbarrier ? element(new_mbarriers(context, {context.block_size()}), 0) : Expr{};
  meet_cluster(context);
  const Expr rank = store.commutes && !uses_mbarrier ? any_rank(context) : other_rank(context);
  store_remotely(context, store, tile, rank);
  if (uses_mbarrier) {
    add_for_effect(context, "@mbarrier_arrive_remote", {mbarrier, rank});
    wait_on_mbarrier(context, mbarrier, word(0), true);
  } else {
    meet_cluster(context);
  }
  read_stage(context, tile, word(0));
}

void send_asynchronously(Context& context) {
  const bool is_bulk = context.rng.percent(35);
  const IntrinsicRow& send = is_bulk ? intrinsic_named("@bulk_remote") : pick_row(context, Role::kRemoteAsyncStore);
  const Tile to = shared_tile(context, 1, context.block_size(), is_bulk ? 16 : send.parameters[0].bytes);
  const Tile from = is_bulk ? shared_tile(context, 1, to.slots, to.slot_bytes) : to;
  const Expr mbarrier = element(new_mbarriers(context, {1}, true), 0);
  if (is_bulk) {
    fill_slot(context, from, word(0), permuted_thread(context));
    add_for_effect(context, "@fence_proxy_async");
  }
  meet_cluster(context);
  const Expr rank = other_rank(context);
  add_under(context, is_one_thread(context), [&] {
    add_for_effect(context, "@mbarrier_arrive_expect_tx", {mbarrier, word(to.stage_bytes())});
    if (!is_bulk) return;
    add_for_effect(context, send,
                   {slot_of(context, to, word(0), word(0)), slot_of(context, from, word(0), word(0)),
                    word(to.stage_bytes()), mbarrier, rank});
  });
  if (!is_bulk) {
    std::vector<Expr> operands =
        place_and_values(context, send, slot_of(context, to, word(0), permuted_thread(context)), 2);
    operands.insert(operands.end(), {mbarrier, rank});
    add_for_effect(context, send, std::move(operands));
  }
  wait_on_mbarrier(context, mbarrier, word(0), true);
  read_stage(context, to, word(0));
  meet_cluster(context);
}

// A condition that is the same in a block may differ in its cluster.
bool in_whole_cluster(const Context& context) {
  return context.program.shape.cluster > 1 && in_kernel(context) && context.frame.depth == 0 &&
         has_room_for_tiles(context);
}

constexpr auto kClusterRules = std::to_array<Rule>({
    {"remote read", Feature::kDistributedShared, 10, 5, in_whole_cluster, read_remotely},
    {"remote write", Feature::kDistributedShared, 14, 6, in_whole_cluster, write_remotely},
    {"remote send", Feature::kDistributedShared, 14, 8,
     [](const Context& context) {
       return in_whole_cluster(context) && context.has(Feature::kBulkCopies) &&
              has_row(context, Role::kRemoteAsyncStore);
     },
     send_asynchronously},
});

}  // namespace

std::span<const Rule> cluster_rules() { return kClusterRules; }

}  // namespace warpdiff::gen
