// Messages between the threads of a block. A signal releases, and raises a flag; an await polls until the flag has a
// value, and acquires. Flags only rise, so that value says which signals have been seen.
#include "generator/intrinsics/table.h"

namespace warpdiff::intrinsics {
namespace {

// Far more than any partner needs. A miscompiled wait then gives a wrong value, and no hang.
constexpr std::string_view kPoll = "for (unsigned tries = 0; tries < 1 << 20; ++tries) {";

interp::Release& release_of(Invocation& call, const Region& flag) {
  // The cell is keyed by its block, so a flag that another block raised has released nothing here.
  call.require(!flag.object().is_private, flag.lane, "a flag lies in shared memory or in a buffer");
  return call.cluster.state.flags[interp::Cluster::cell_of(flag)];
}

void run_signal(Invocation& call, bool adds) {
  call.lanes.for_each([&](Lane lane) {
    const Region flag = call.region(0, lane);
    Word& cell = call.memory.initialised_cell(flag.object(), flag.address.cell, lane, call.thread(lane),
                                              adds ? Access::kSignalAdd : Access::kSignalStore, flag.where);
    const Word raised = truncate(call.value(1, lane) + (adds ? cell : 0), kU32);
    call.require(raised > cell, lane, "a signal must raise its flag");
    cell = raised;
    call.order().release(call.thread(lane), release_of(call, flag));
  });
}

void run_await(Invocation& call) {
  call.lanes.for_each([&](Lane lane) {
    const Region flag = call.region(0, lane);
    call.wait_until(lane, [&] { return flag.peek() == call.value(1, lane); });
    flag.require_unraced(call.thread(lane), Access::kPoll);
    call.order().acquire(call.thread(lane), release_of(call, flag).clock());
    Bytes32 seen;
    flag.read(call.thread(lane), Access::kRead, seen);
  });
}

Row flag_row(std::string_view name, Role role, Spaces spaces) {
  const bool is_await = role == Role::kAwait;
  const bool adds = name.find("add") != std::string_view::npos;
  return {.name = name_for(name),
          .label = "signal",
          .role = role,
          .feature = Feature::kMemoryOrders,
          .needs = kSm70,
          .parameters = {typed(is_await ? reading(spaces, 4) : updating(spaces, 4), kU32), value_of(kU32)},
          .commutes = adds,
          .effects = {.scope = MemoryScope::kBlock, .orders = true, .waits = is_await},
          .run = [=](Invocation& call) { is_await ? run_await(call) : run_signal(call, adds); }};
}

void add_signal(Table& table, std::string_view opcode, Spaces spaces) {
  add_asm(table, flag_row(fmt::format("signal.{}", opcode), Role::kSignal, spaces),
          fmt::format("{}.u32 [$0], $1;", opcode));
}

void add_await(Table& table, std::string_view opcode, Spaces spaces, std::string_view afterwards = "") {
  Row poll = flag_row("", Role::kAwait, spaces);
  poll.results = {kU32};
  poll.parameters.pop_back();
  std::vector<std::string> body = {std::string(kPoll), "  unsigned r0;",
                                   "  " + asm_statement(poll, fmt::format("{}.u32 $r0, [$0];", opcode)),
                                   "  if (r0 == p1) break;", "}"};
  if (!afterwards.empty()) body.emplace_back(afterwards);
  add_with_helper(table, flag_row(fmt::format("await.{}", opcode), Role::kAwait, spaces), body);
}

}  // namespace

void add_signals(Table& table) {
  add_with_helper(table, flag_row("signal", Role::kSignal, kSharedOrGlobal),
                  {"__threadfence_block();", "*(volatile unsigned*)p0 = p1;"});
  add_with_helper(table, flag_row("signal.add", Role::kSignal, kSharedOrGlobal),
                  {"__threadfence();", "atomicAdd(p0, p1);"});
  add_signal(table, "st.release.cta", kSharedOrGlobal);
  add_signal(table, "st.release.cta.shared", kShared);
  add_signal(table, "st.release.gpu.global", kGlobal);
  add_signal(table, "red.release.cta.shared.add", kShared);
  add_signal(table, "red.release.gpu.add", kSharedOrGlobal);

  add_with_helper(
      table, flag_row("await", Role::kAwait, kSharedOrGlobal),
      {std::string(kPoll), "  if (*(const volatile unsigned*)p0 == p1) break;", "}", "__threadfence_block();"});
  add_await(table, "ld.acquire.cta", kSharedOrGlobal);
  add_await(table, "ld.acquire.cta.shared", kShared);
  add_await(table, "ld.acquire.gpu.global", kGlobal);
  add_await(table, "ld.relaxed.gpu", kSharedOrGlobal, R"(asm volatile("fence.acq_rel.cta;" ::: "memory");)");
}

}  // namespace warpdiff::intrinsics
