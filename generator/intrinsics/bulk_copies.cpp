// Copies and reductions through the async proxy, which end with an mbarrier's phase or with a bulk group.
#include "generator/intrinsics/mbarriers.h"
#include "generator/intrinsics/updates.h"

namespace warpdiff::intrinsics {
namespace {

using interp::Transfer;

constexpr uint32_t kBulkUnit = 16;
constexpr Parameter kBulkSize = value_of(kU32, Domain::range(kBulkUnit, 48 << 10));

Parameter of_any_size(Parameter memory) {
  memory.bytes = 0;
  return memory;
}

Row bulk_row(std::string_view name, Role role, std::vector<Parameter> parameters) {
  return {.name = name_for(name),
          .label = "bulk copy",
          .role = role,
          .feature = Feature::kBulkCopies,
          .needs = kSm90,
          .parameters = std::move(parameters),
          .effects = {.orders = true, .is_pending = true}};
}

// Operand 2 is the size. `combine` changes the bytes that are about to be stored.
Transfer start_bulk_copy(Invocation& call, Lane lane, const Region& destination,
                         const std::function<void(const Region& to, std::span<uint8_t>)>& combine = nullptr) {
  const auto size = static_cast<uint32_t>(call.value(2, lane));
  call.require(size % kBulkUnit == 0, lane, "a bulk copy moves multiples of 16 bytes");
  call.spend_work(size);
  const Region from = call.region(1, lane).first(size);
  const Region to = destination.first(size);
  std::vector<uint8_t> bytes(size);
  from.read(call.thread(lane), Access::kAsyncRead, bytes);
  if (combine) combine(to, bytes);
  to.write(call.thread(lane), Access::kAsyncWrite, bytes);
  return {from, to, true};
}

void deliver(Invocation& call, const Region& mbarrier, const Transfer& transfer, uint32_t bytes) {
  mbarrier_at(call, mbarrier, Access::kAsyncMbarrier).track(party_at(call, mbarrier), transfer, bytes);
}

void add_bulk_load(Table& table, std::string_view hint) {
  Row row = bulk_row(
      fmt::format("bulk.load{}", hint), Role::kBulkLoad,
      {of_any_size(writing(kShared, kBulkUnit)), of_any_size(reading(kGlobal, kBulkUnit)), kBulkSize, kMbarrier});
  row.run = [](Invocation& call) {
    call.lanes.for_each([&](Lane lane) {
      deliver(call, call.region(3, lane), start_bulk_copy(call, lane, call.region(0, lane)), call.value(2, lane));
    });
  };
  if (!hint.empty()) row.fallback = {"@bulk_load", fmt::format("bulk load{}", hint), kWithoutHint};
  const std::string policy = hint.empty() ? "" : take_policy(row);
  const Row added =
      add_asm(table, std::move(row),
              fmt::format("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes{} [$0], [$1], $2, [$3]{};",
                          hint, policy));
  // Lanes may hold different policies, and the interpreter cannot tell.
  if (hint.empty()) add_elected(table, added);
}

void add_bulk_store(Table& table, std::string_view hint, const Update* update = nullptr, Scalar type = kU32) {
  const std::string suffix = fmt::format("{}{}", hint, update != nullptr ? '.' + update->ptx(type) : "");
  Row row = bulk_row(fmt::format("bulk.{}{}", update != nullptr ? "reduce" : "store", suffix), Role::kBulkStore,
                     {of_any_size(update != nullptr ? updating(kGlobal, kBulkUnit) : writing(kGlobal, kBulkUnit)),
                      of_any_size(reading(kShared, kBulkUnit)), kBulkSize});
  row.run = [=](Invocation& call) {
    call.lanes.for_each([&](Lane lane) {
      const auto reduce = [&](const Region& to, std::span<uint8_t> bytes) {
        if (update == nullptr) return;
        std::vector<uint8_t> held(bytes.size());
        to.read(call.thread(lane), Access::kAsyncRead, held);
        const size_t size = bytes_of(type);
        for (size_t at = 0; at < bytes.size(); at += size) {
          put_word(bytes, at, size, update->apply(type, word_at(held, at, size), word_at(bytes, at, size), 0));
        }
      };
      call.cluster.state.bulk_copies[call.thread(lane)].add(start_bulk_copy(call, lane, call.region(0, lane), reduce));
    });
  };
  if (!hint.empty() && update == nullptr)
    row.fallback = {"@bulk_store", fmt::format("bulk store{}", hint), kWithoutHint};
  const std::string policy = hint.empty() ? "" : take_policy(row);
  add_asm(table, std::move(row),
          fmt::format("cp.{}async.bulk.global.shared::cta.bulk_group{} [$0], [$1], $2{};",
                      update != nullptr ? "reduce." : "", suffix, policy));
}

// The manual has these only for another block's memory. The mbarrier and the rank are the last two operands.
void add_remote_transfer(
    Table& table, Row row, std::string_view instruction,
    const std::function<std::pair<Transfer, uint32_t>(Invocation&, Lane, const Region& to)>& start) {
  const size_t mbarrier = row.parameters.size();
  row.parameters.insert(row.parameters.end(), {kMbarrier, kRank});
  row.feature = Feature::kDistributedShared;
  row.effects.scope = MemoryScope::kCluster;
  row.run = [=](Invocation& call) {
    call.lanes.for_each([&](Lane lane) {
      const Word rank = call.value(mbarrier + 1, lane);
      const Region to = call.in_block(call.region(0, lane), rank);
      call.require(to.memory != &call.memory, lane, "the rank is this block's own");
      const auto [transfer, bytes] = start(call, lane, to);
      deliver(call, call.in_block(call.region(mbarrier, lane), rank), transfer, bytes);
    });
  };
  add_asm(table, std::move(row),
          fmt::format("{{ {} {} {} }}", map_to_block("a", 0, mbarrier + 1), map_to_block("m", mbarrier, mbarrier + 1),
                      instruction));
}

void add_async_store(Table& table, std::string_view shape, Scalar type, size_t count) {
  const size_t size = bytes_of(type);
  Row row = bulk_row(fmt::format("st.async.{}", shape), Role::kRemoteAsyncStore, {writing(kShared, count * size)});
  row.label = "st.async";
  row.needs.toolkit = 1201;
  row.parameters.resize(1 + count, value_of(type));
  add_remote_transfer(
      table, std::move(row),
      fmt::format("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.{} [a], $1..{}, [m];", shape, count),
      [=](Invocation& call, Lane lane, const Region& to) {
        Bytes32 bytes;
        for (size_t index = 0; index < count; ++index) put_word(bytes, index * size, size, call.value(1 + index, lane));
        to.write(call.thread(lane), Access::kAsyncWrite, bytes);
        return std::pair(Transfer({}, to, true), to.bytes);
      });
}

}  // namespace

void add_bulk_copies(Table& table) {
  Row fence = bulk_row("fence.proxy.async", Role::kUnique, {});
  fence.label = "proxy fence";
  fence.effects.is_pending = false;
  fence.run = [](Invocation& call) {
    call.lanes.for_each([&](Lane lane) { call.order().fence_proxy(call.thread(lane)); });
  };
  add_asm(table, std::move(fence), "fence.proxy.async;");

  for (const std::string_view hint : {"", ".L2::cache_hint"}) {
    add_bulk_load(table, hint);
    add_bulk_store(table, hint);
  }
  for (const Update& update : all_updates()) {
    if (!update.commutes || update.name == "sub" || update.name == "cas_mul") continue;
    for (const Scalar type : update.types) {
      if (is_signed(type) && update.ptx(type).find(".b") != std::string::npos) continue;
      add_bulk_store(table, type == kU64 ? ".L2::cache_hint" : "", &update, type);
    }
  }

  add_remote_transfer(
      table,
      bulk_row("bulk.remote", Role::kUnique,
               {of_any_size(writing(kShared, kBulkUnit)), of_any_size(reading(kShared, kBulkUnit)), kBulkSize}),
      "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [a], [$1], $2, [m];",
      [](Invocation& call, Lane lane, const Region& to) {
        return std::pair(start_bulk_copy(call, lane, to), static_cast<uint32_t>(call.value(2, lane)));
      });
  add_async_store(table, "b32", kU32, 1);
  add_async_store(table, "b64", kU64, 1);
  add_async_store(table, "v2.b32", kU32, 2);
  add_async_store(table, "v4.b32", kU32, 4);
}

}  // namespace warpdiff::intrinsics
