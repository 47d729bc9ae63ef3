#include "generator/intrinsics/mbarriers.h"

namespace warpdiff::intrinsics {
namespace {

using interp::Cluster;
using interp::Epoch;

constexpr int64_t kMostCounted = (1 << 20) - 1;  // Arrivals or bytes.

uint8_t& flag_of(const Region& cell) { return cell.object().initialised[cell.address.cell]; }

Row mbarrier_row(std::string_view name, Role role, Target needs, std::function<void(Invocation&, const Region&)> act) {
  return {.name = name_for(name),
          .label = "mbarrier",
          .role = role,
          .feature = Feature::kMbarriers,
          .needs = needs,
          .parameters = {kMbarrier},
          .effects = {.scope = MemoryScope::kBlock, .orders = true},
          .run = [act = std::move(act)](Invocation& call) {
            call.spend_work(uint64_t{call.lanes.count()} * 4);
            call.lanes.for_each([&](Lane lane) { act(call, call.region(0, lane)); });
          }};
}

void initialise(Invocation& call, const Region& cell) {
  call.memory.written_cell(cell.object(), cell.address.cell, cell.lane, call.thread(cell.lane), Access::kWrite,
                           cell.where);
  flag_of(cell) = interp::kHoldsMbarrier;
  call.cluster.state.mbarriers.try_emplace(Cluster::cell_of(cell), call.order(), call.value(1, cell.lane));
}

void invalidate(Invocation& call, const Region& cell) {
  call.require(mbarrier_at(call, cell, Access::kWrite).is_at_rest_for(call.thread(cell.lane)), cell.lane,
               "the mbarrier may be in the middle of a phase");
  flag_of(cell) = 0;
  call.cluster.state.mbarriers.erase(Cluster::cell_of(cell));
}

void arrive(Invocation& call, const Region& cell) {
  mbarrier_at(call, cell, Access::kMbarrier).arrive(party_at(call, cell));
}

void arrive_after_copies(Invocation& call, const Region& cell) {
  interp::PhasedBarrier& barrier = mbarrier_at(call, cell, Access::kMbarrier);
  for (const interp::Transfer& copy : call.cluster.state.copies[call.thread(cell.lane)].take_all()) {
    barrier.track(party_at(call, cell), copy, 0);
  }
  barrier.arrive(party_at(call, cell));
}

// `awaited_by` gives the number of phases that must have completed.
void wait_for(Invocation& call, const std::function<Epoch(Lane)>& awaited_by) {
  call.lanes.for_each([&](Lane lane) {
    const Region cell = call.region(0, lane);
    const Epoch awaited = awaited_by(lane);
    call.wait_until(lane, [&] {
      const auto found = call.cluster.state.mbarriers.find(Cluster::cell_of(cell));
      return found == call.cluster.state.mbarriers.end() || found->second.phases() >= awaited;
    });
    mbarrier_at(call, cell, Access::kMbarrier)
        .pass(party_at(call, cell), awaited, call.row.effects.scope != MemoryScope::kBlock);
  });
}

Epoch phases_known(Invocation& call, Lane lane) {
  return mbarrier_at(call, call.region(0, lane), Access::kMbarrier).phases_known_to(call.thread(lane));
}

// The parity names the last phase that the thread knows to have completed, or else the next.
void wait_for_parity(Invocation& call) {
  wait_for(call, [&](Lane lane) {
    const Epoch known = phases_known(call, lane);
    return known % 2 == call.value(1, lane) ? known + 1 : known;
  });
}

// The tries are far more than any partner needs. A miscompiled wait then gives a wrong value, and no hang.
std::vector<std::string> polling(Row row, std::string_view test) {
  row.results = {kU32};
  const bool may_sleep = test.find("try_wait") != std::string_view::npos;
  return {fmt::format("for (unsigned tries = 0, r0 = 0; !r0 && tries < 1 << {}; ++tries) {{", may_sleep ? 16 : 20),
          "  " + asm_statement(row, fmt::format("{{ .reg .pred p; {} p, [$0], $1; selp.u32 $r0, 1, 0, p; }}", test)),
          "}"};
}

void add_wait(Table& table, std::string_view opcode, Target needs, MemoryScope scope) {
  Row row = mbarrier_row(opcode, Role::kMbarrierWait, needs, nullptr);
  row.parameters.push_back(value_of(kU32, Domain::range(0, 1)));
  row.effects.scope = scope;
  row.effects.waits = true;
  row.run = wait_for_parity;
  const std::vector<std::string> body = polling(row, fmt::format("{}.shared.b64", opcode));
  add_with_helper(table, std::move(row), body);
}

// The arrival gives a token, which names its phase.
void add_arrive_and_wait(Table& table) {
  Row row = mbarrier_row("mbarrier.arrive_and_wait", Role::kUnique, kSm80, nullptr);
  row.effects.waits = true;
  row.run = [](Invocation& call) {
    call.lanes.for_each([&](Lane lane) { arrive(call, call.region(0, lane)); });
    wait_for(call, [&](Lane lane) { return phases_known(call, lane) + 1; });
  };
  Row with_token = row;
  with_token.parameters.push_back(value_of(kU64));
  std::vector<std::string> body = polling(with_token, "mbarrier.test_wait.shared.b64");
  body.insert(body.begin(), {"unsigned long long p1;", R"(asm volatile("mbarrier.arrive.shared.b64 %0, [%1];")",
                             R"(    : "=l"(p1) : "r"((unsigned)__cvta_generic_to_shared(p0)) : "memory");)"});
  add_with_helper(table, std::move(row), body);
}

}  // namespace

interp::PhasedBarrier& mbarrier_at(Invocation& call, const Region& cell, Access access) {
  if (flag_of(cell) != interp::kHoldsMbarrier)
    interp::refuse(cell.lane, "no mbarrier has been initialised there", cell.where);
  if (access == Access::kAsyncMbarrier) {
    cell.require_unraced(call.thread(cell.lane), access);
  } else {
    cell.memory->record(cell.object(), cell.address.cell, cell.lane, call.thread(cell.lane), access, cell.where);
  }
  return call.cluster.state.mbarriers.at(Cluster::cell_of(cell));
}

interp::PhasedBarrier::Party party_at(const Invocation& call, const Region& cell) {
  return {call.thread(cell.lane), cell.lane, cell.where, cell.memory != &call.memory};
}

void add_mbarriers(Table& table) {
  Row init = mbarrier_row("mbarrier.init", Role::kUnique, kSm80, initialise);
  init.parameters.push_back(value_of(kU32, Domain::range(1, kMostCounted)));
  add_asm(table, std::move(init), "mbarrier.init.shared.b64 [$0], $1;");
  add_asm(table, mbarrier_row("mbarrier.inval", Role::kUnique, kSm80, invalidate), "mbarrier.inval.shared.b64 [$0];");

  add_asm(table, mbarrier_row("mbarrier.arrive", Role::kMbarrierArrive, kSm80, arrive),
          "{ .reg .b64 token; mbarrier.arrive.shared.b64 token, [$0]; }");
  add_asm(table, mbarrier_row("mbarrier.arrive.release.cta", Role::kMbarrierArrive, kSm90, arrive),
          "mbarrier.arrive.release.cta.shared::cta.b64 _, [$0];");
  add_asm(table, mbarrier_row("mbarrier.arrive.after_copies", Role::kUnique, kSm80, arrive_after_copies),
          "{ .reg .b64 token; cp.async.mbarrier.arrive.shared.b64 [$0]; mbarrier.arrive.shared.b64 token, [$0]; }");
  add_arrive_and_wait(table);

  Row expect =
      mbarrier_row("mbarrier.arrive.expect_tx", Role::kUnique, kSm90, [](Invocation& call, const Region& cell) {
        mbarrier_at(call, cell, Access::kMbarrier).arrive(party_at(call, cell), call.value(1, cell.lane));
      });
  expect.parameters.push_back(value_of(kU32, Domain::range(0, kMostCounted)));
  add_elected(table, Row(add_asm(table, std::move(expect), "mbarrier.arrive.expect_tx.shared.b64 _, [$0], $1;")));

  Row remote = mbarrier_row("mbarrier.arrive.remote", Role::kUnique, kSm90, [](Invocation& call, const Region& cell) {
    arrive(call, call.in_block(cell, call.value(1, cell.lane)));
  });
  remote.feature = Feature::kDistributedShared;
  remote.effects.scope = MemoryScope::kCluster;
  remote.parameters.push_back(kRank);
  add_asm(table, std::move(remote),
          fmt::format("{{ {} mbarrier.arrive.release.cluster.shared::cluster.b64 _, [a]; }}", map_to_block("a", 0, 1)));

  add_wait(table, "mbarrier.test_wait.parity", kSm80, MemoryScope::kBlock);
  add_wait(table, "mbarrier.try_wait.parity", kSm90, MemoryScope::kBlock);
  add_wait(table, "mbarrier.try_wait.parity.acquire.cluster", kSm90, MemoryScope::kCluster);
}

}  // namespace warpdiff::intrinsics
