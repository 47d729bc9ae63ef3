// Atomics on one integer. The old contents depend on order, so a result may be kept only where no thread competes.
// No order makes these synchronise: the signals do that.
#include "generator/intrinsics/updates.h"
#include "generator/ops/rows.h"

namespace warpdiff::intrinsics {
namespace {

constexpr std::string_view kMultiplyByCas = R"(template <typename T>
__device__ T atomic_multiply(T* address, T factor) {
  T seen = 0, assumed;
  do {
    assumed = seen;
    seen = atomicCAS(address, assumed, assumed * factor);
  } while (seen != assumed);
  return seen;
})";

// How an atomic instruction is qualified.
struct AtomicForm {
  std::string_view opcode;
  MemoryScope scope;
  Spaces spaces;
  int arch = 70;
};

constexpr auto kAtomicForms = std::to_array<AtomicForm>({
    {"red.relaxed.gpu.global", MemoryScope::kDevice, kGlobal},
    {"atom.acquire.gpu", MemoryScope::kDevice, kSharedOrGlobal},
    {"red.release.cta.shared", MemoryScope::kBlock, kShared},
    {"atom.acq_rel.cta.shared", MemoryScope::kBlock, kShared},
    {"red.release.sys", MemoryScope::kDevice, kSharedOrGlobal},
    {"atom.release.cluster.global", MemoryScope::kCluster, kGlobal, 90},
    {"atom.relaxed.cta", MemoryScope::kBlock, kSharedOrGlobal},
});

void run_atomic(Invocation& call, const Update& update, Scalar type) {
  const bool is_remote = call.row.role == Role::kRemoteStore;
  const Access commuting = call.atomic_access(update.name);
  call.lanes.for_each([&](Lane lane) {
    const Word first = call.value(1, lane);
    const Word second = call.value(update.operand_count, lane);
    const Region own = call.region(0, lane);
    const Region region = is_remote ? call.in_block(own, call.value(2, lane)) : own;
    const Access access = call.keeps_results ? Access::kWrite
                          : update.commutes  ? commuting
                                             : call.atomic_access(update.name, first, second);
    Word& cell = region.memory->initialised_cell(region.object(), region.address.cell, lane, call.thread(lane), access,
                                                 region.where);
    if (call.keeps_results) call.give(0, lane, cell);
    cell = truncate(update.apply(type, cell, first, second), type);
  });
}

Fallback cas_loop_for(const Update& update, Scalar type, std::string_view place) {
  if (update.formula.empty()) return {};
  return {name_for(fmt::format("{}cas_loop.{}.{}", place, update.name, info(type).name)),
          fmt::format("{}atomic on {} bits", place, bits_of(type)), "a loop around `atomicCAS`"};
}

Row atomic_row(std::string name, const Update& update, Scalar type, Spaces spaces = kSharedOrGlobal) {
  Row row = {.name = std::move(name),
             .label = "atomic",
             .role = Role::kAtomic,
             .feature = Feature::kMemoryOrders,
             .needs = kSm70,
             .results = {type},
             .parameters = {typed(updating(spaces, bytes_of(type)), type)},
             .commutes = update.commutes,
             .fallback = cas_loop_for(update, type, ""),
             .run = [&update, type](Invocation& call) { run_atomic(call, update, type); }};
  row.parameters.resize(1 + update.operand_count, value_of(type));
  return row;
}

// The row's fallback.
void add_cas_loop(Table& table, Row row, const Update& update, std::string_view address) {
  const Scalar type = row.parameters[0].value.type;
  row.name = std::exchange(row.fallback, {}).row;
  if (row.name.empty()) return;
  std::vector<std::string> body = {fmt::format("typedef {} T;", info(type).cuda),
                                   fmt::format("{0} *cell = ({0}*){1}, x = p1, seen = 0, old;",
                                               info(bits_of(type) == 64 ? kU64 : kU32).cuda, address),
                                   "do {",
                                   "  old = seen;",
                                   fmt::format("  seen = atomicCAS(cell, old, {});", update.formula),
                                   "} while (seen != old);"};
  if (!row.results.empty()) body.emplace_back("r0 = (T)old;");
  add_with_helper(table, std::move(row), body);
}

void add_function(Table& table, const Update& update, Scalar type, std::string_view suffix) {
  Row row = atomic_row(fmt::format("@atomic_{}{}", update.name, suffix), update, type);
  row.cuda = ops::call_text(fmt::format("{}{}", update.cuda, suffix), row.parameters.size());
  if (update.name == "cas_mul") row.helpers = {std::string(kMultiplyByCas)};
  if (suffix == "_block") row.effects.scope = MemoryScope::kBlock;
  if (suffix.empty()) {
    row.feature = Feature::kAtomics;
    row.needs = {};
  }
  add(table, std::move(row));
}

void add_instruction(Table& table, const Update& update, Scalar type, const AtomicForm& form) {
  const bool gives_result = form.opcode.starts_with("atom");
  if (!gives_result && (update.name == "exch" || update.name == "cas")) return;
  const std::string opcode = fmt::format("{}.{}", form.opcode, update.ptx(type));
  Row row = atomic_row(name_for(opcode), update, type, form.spaces);
  row.needs.arch = form.arch;
  row.effects.scope = form.scope;
  if (!gives_result) row.results.clear();
  add_asm(table, std::move(row),
          fmt::format("{} {}[$0], $1{};", opcode, gives_result ? "$r0, " : "", update.operand_count > 1 ? ", $2" : ""));
}

// What cuda::atomic_ref is made of.
void add_builtin(Table& table, const Update& update, Scalar type, std::string_view order, MemoryScope scope) {
  const bool is_block = scope == MemoryScope::kBlock;
  Row row = atomic_row(fmt::format("@fetch_{}_{}_{}", update.name, order, is_block ? "block" : "device"), update, type);
  row.needs.toolkit = 1208;
  row.effects.scope = scope;
  row.cuda = fmt::format("__nv_atomic_fetch_{}($0, $1, __NV_ATOMIC_{}, __NV_THREAD_SCOPE_{})", update.name, order,
                         is_block ? "BLOCK" : "DEVICE");
  std::ranges::transform(row.name, row.name.begin(), [](char letter) { return std::tolower(letter); });
  add(table, std::move(row));
}

// One lane adds for all of its warp that have come with the same address. Which those are makes no difference.
void add_aggregated(Table& table, const Update& add_update) {
  Row row = atomic_row("@atomic_add_aggregated", add_update, kU32);
  row.results.clear();
  row.needs = kSm80;
  row.fallback.kind = "aggregated atomic";
  add_with_helper(
      table, std::move(row),
      {"unsigned peers = __match_any_sync(__activemask(), (unsigned long long)p0), lower;",
       "unsigned sum = __reduce_add_sync(peers, p1);", R"(asm("mov.u32 %0, %%lanemask_lt;" : "=r"(lower));)",
       "if ((peers & lower) == 0) atomicAdd(p0, sum);", "__syncwarp(peers);"});
}

void add_remote(Table& table, const Update& update, Scalar type) {
  Row row = atomic_row(fmt::format("@remote_atomic_{}_{}", update.name, info(type).name), update, type, kShared);
  row.label = "distributed shared memory";
  row.role = Role::kRemoteStore;
  row.feature = Feature::kDistributedShared;
  row.needs = kSm90;
  row.fallback = cas_loop_for(update, type, "remote ");
  row.results.clear();
  row.parameters.push_back(kRank);
  add_cas_loop(table, row, update, "__cluster_map_shared_rank(p0, p2)");
  Row in_ptx = row;
  row.cuda = fmt::format("{}(({}*)__cluster_map_shared_rank($0, $2), $1)", update.cuda, info(type).cuda);
  add(table, std::move(row));
  const std::string opcode = "red.relaxed.cluster.shared::cluster." + update.ptx(type);
  in_ptx.name = name_for(opcode);
  in_ptx.effects.scope = MemoryScope::kCluster;
  add_asm(table, std::move(in_ptx), fmt::format("{{ {} {} [a], $1; }}", map_to_block("a", 0, 2), opcode));
}

}  // namespace

void add_atomics(Table& table) {
  const auto for_each_update = [](bool in_hardware, const auto& visit) {
    for (const Update& update : all_updates()) {
      if (in_hardware && (update.name == "sub" || update.name == "cas_mul")) continue;
      for (const Scalar type : update.types) visit(update, type);
    }
  };
  for_each_update(false, [&](const Update& update, Scalar type) { add_function(table, update, type, ""); });
  // Each operation gets some of the forms, in turn.
  size_t turn = 0;
  for_each_update(true, [&](const Update& update, Scalar type) {
    ++turn;
    add_function(table, update, type, turn % 2 == 0 ? "_system" : "_block");
    if (update.commutes) {
      constexpr std::array<std::string_view, 4> kOrders = {"RELAXED", "ACQUIRE", "ACQ_REL", "SEQ_CST"};
      add_builtin(table, update, type, kOrders[turn % kOrders.size()],
                  turn % 3 == 0 ? MemoryScope::kBlock : MemoryScope::kDevice);
    }
    if (update.ptx(type).find(".b") != std::string::npos && is_signed(type)) return;
    for (size_t form = 0; form < 3; ++form)
      add_instruction(table, update, type, kAtomicForms[(3 * turn + form) % kAtomicForms.size()]);
    if (update.commutes) add_remote(table, update, type);
  });
  for_each_update(false, [&](const Update& update, Scalar type) {
    add_cas_loop(table, atomic_row("", update, type), update, "p0");
  });
  add_aggregated(table, all_updates().front());
  Row add_alone = *std::ranges::find(table, "@atomic_add", &Row::name);
  add_alone.results.clear();
  add_elected(table, add_alone);
}

}  // namespace warpdiff::intrinsics
