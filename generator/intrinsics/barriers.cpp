// Barriers of a warp, of some warps, of a block and of a cluster.
#include "generator/intrinsics/table.h"

namespace warpdiff::intrinsics {
namespace {

using interp::PhasedBarrier;

void add_counting_barrier(Table& table, std::string_view kind, Scalar result, Word (*count_to_result)(Word, Word)) {
  add(table, {.name = fmt::format("syncthreads_{}.bool", kind),
              .label = "barrier",
              .role = Role::kCollective,
              .feature = Feature::kCountingBarriers,
              .results = {result},
              .parameters = {value_of(kBool)},
              .effects = {.convergence = Group::kBlock, .orders = true},
              .cuda = fmt::format("{}__syncthreads_{}($0)", result == kBool ? "(bool)" : "", kind),
              .run = [=](Invocation& call) {
                Word count = 0;
                call.lanes.for_each([&](Lane lane) { count += call.value(0, lane); });
                call.lanes.for_each([&](Lane lane) { call.give(0, lane, count_to_result(count, call.block_size())); });
                call.synchronise();
              }});
}

PhasedBarrier& named_barrier(Invocation& call, Lane lane) {
  const Lane first = lane - lane % kLanesInWarp;
  const auto threads = static_cast<uint32_t>(call.value(1, lane));
  call.require(
      call.value(0, lane) == call.value(0, first) && threads == call.value(1, first) && threads % kLanesInWarp == 0,
      lane, "a named barrier counts whole warps");
  PhasedBarrier& barrier =
      call.cluster.state.named_barriers.try_emplace({&call.memory, call.value(0, lane)}, call.order(), threads)
          .first->second;
  if (barrier.is_at_rest()) barrier.expect(threads);
  call.require(barrier.expected() == threads, lane, "the threads of a barrier disagree on their number");
  return barrier;
}

void run_named_barrier(Invocation& call) {
  std::vector<std::pair<PhasedBarrier*, interp::Epoch>> awaited(call.block_size());
  call.lanes.for_each([&](Lane lane) {
    PhasedBarrier& barrier = named_barrier(call, lane);
    call.require(!barrier.has_arrived(call.thread(lane)), lane, "arrives twice at one barrier");
    awaited[lane] = {&barrier, barrier.phases() + 1};
    barrier.arrive({call.thread(lane), lane});
  });
  if (!call.row.effects.waits) return;
  call.lanes.for_each([&](Lane lane) {
    PhasedBarrier& barrier = *awaited[lane].first;
    call.wait_until(lane, [&] { return barrier.phases() >= awaited[lane].second; });
    barrier.pass({call.thread(lane), lane}, awaited[lane].second, false);
  });
}

// Barrier 0 is __syncthreads's. `bar` is left out: it promises that the whole block runs that one instruction.
void add_named_barrier(Table& table, std::string_view kind, bool waits) {
  add_asm(table,
          {.name = fmt::format("@barrier_{}", kind),
           .label = "named barrier",
           .feature = Feature::kNamedBarriers,
           .needs = kSm70,
           .parameters = {value_of(kU32, Domain::range(1, 15)), value_of(kU32, Domain::range(kLanesInWarp, 1024))},
           .effects = {.convergence = Group::kWarp, .orders = true, .waits = waits},
           .run = run_named_barrier},
          fmt::format("barrier.{} $0, $1;", kind));
}

void arrive_in_cluster(Invocation& call) {
  auto& state = call.cluster.state;
  if (!state.barrier) state.barrier.emplace(call.order(), call.block_size() * call.cluster.blocks.size());
  const bool is_first = state.awaited_by_block.emplace(&call.memory, state.barrier->phases() + 1).second;
  call.require(is_first, 0, "arrives twice at one barrier");
  call.lanes.for_each([&](Lane lane) { state.barrier->arrive({call.thread(lane), lane}); });
}

void wait_in_cluster(Invocation& call) {
  auto& state = call.cluster.state;
  const auto arrival = state.awaited_by_block.extract(&call.memory);
  call.require(!arrival.empty(), 0, "waits at a barrier without having arrived");
  call.wait_until(0, [&] { return state.barrier->phases() >= arrival.mapped(); });
  call.lanes.for_each([&](Lane lane) { state.barrier->pass({call.thread(lane), lane}, arrival.mapped(), true); });
}

void add_cluster_barriers(Table& table) {
  const auto row = [](std::string_view name, Role role, void (*run)(Invocation&)) {
    return Row{.name = std::string(name),
               .label = "cluster barrier",
               .role = role,
               .feature = Feature::kDistributedShared,
               .needs = kSm90,
               .effects = {.scope = MemoryScope::kCluster, .convergence = Group::kBlock, .orders = true, .waits = true},
               .run = run};
  };
  const auto both = [](Invocation& call) {
    arrive_in_cluster(call);
    wait_in_cluster(call);
  };
  add_with_helper(table, row("@cluster_sync", Role::kClusterSync, both),
                  {"__cluster_barrier_arrive();", "__cluster_barrier_wait();"});
  add_asm(table, row("@cluster_sync_aligned", Role::kClusterSync, both),
          "barrier.cluster.arrive.release.aligned; barrier.cluster.wait.acquire.aligned;");
  add_asm(table, row("@cluster_sync_fenced", Role::kClusterSync, both),
          "fence.acq_rel.cluster; barrier.cluster.arrive.relaxed; barrier.cluster.wait;");
  add_asm(table, row("@cluster_arrive", Role::kUnique, arrive_in_cluster), "barrier.cluster.arrive;");
  add_asm(table, row("@cluster_wait", Role::kUnique, wait_in_cluster), "barrier.cluster.wait;");
  add(table, {.name = "@cluster_rank",
              .label = "cluster rank",
              .feature = Feature::kDistributedShared,
              .needs = kSm90,
              .results = {kU32},
              .effects = {.is_kept = true},
              .cuda = "__clusterRelativeBlockRank()",
              .run = [](Invocation& call) {
                const std::vector<interp::Memory*>& blocks = call.cluster.blocks;
                const Word rank = std::ranges::find(blocks, &call.memory) - blocks.begin();
                call.lanes.for_each([&](Lane lane) { call.give(0, lane, rank); });
              }});
}

}  // namespace

void add_barriers(Table& table) {
  const auto synchronise = [](Invocation& call) { call.synchronise(); };
  add(table, {.name = "@syncthreads",
              .label = "barrier",
              .feature = Feature::kShared,
              .effects = {.convergence = Group::kBlock, .orders = true},
              .cuda = "__syncthreads()",
              .run = synchronise});
  add(table, {.name = "@syncwarp",
              .label = "barrier",
              .feature = Feature::kWarp,
              .parameters = {value_of(kU32)},
              .effects = {.convergence = Group::kMaskedWarp, .orders = true},
              .cuda = "__syncwarp($0)",
              .run = synchronise});
  add_counting_barrier(table, "count", kI32, [](Word count, Word) { return count; });
  add_counting_barrier(table, "and", kBool, [](Word count, Word threads) -> Word { return count == threads; });
  add_counting_barrier(table, "or", kBool, [](Word count, Word) -> Word { return count != 0; });
  add_named_barrier(table, "sync", true);
  add_named_barrier(table, "arrive", false);
  add_cluster_barriers(table);
}

}  // namespace warpdiff::intrinsics
