// cp.async, and the groups by which a thread waits for its copies.
#include "generator/intrinsics/table.h"

namespace warpdiff::intrinsics {
namespace {

// What makes a copy fill its end, or all of it, with zeros.
enum class ZeroFill : uint8_t { kNone, kSourceSize, kIgnoreSource };

void run_async_copy(Invocation& call, ZeroFill fill) {
  call.lanes.for_each([&](Lane lane) {
    const Region to = call.region(0, lane);
    uint32_t read = to.bytes;
    if (fill == ZeroFill::kSourceSize) read = call.value(2, lane);
    if (fill == ZeroFill::kIgnoreSource && call.value(2, lane) != 0) read = 0;
    const Region from = call.region(1, lane).first(read);
    Bytes32 bytes = {};
    from.read(call.thread(lane), Access::kRead, bytes);
    to.write(call.thread(lane), Access::kWrite, bytes);
    call.cluster.state.copies[call.thread(lane)].add({from, to, false});
  });
}

void add_async_copy(Table& table, std::string_view cache, uint32_t bytes, ZeroFill fill, std::string_view hints) {
  constexpr std::array<std::string_view, 3> kFillNames = {"", ".zfill", ".ignore"};
  const std::string opcode = fmt::format("cp.async.{}.shared.global{}", cache, hints);
  const std::string unhinted = fmt::format("cp.async.{}.{}{}", cache, bytes, kFillNames[static_cast<size_t>(fill)]);
  Row row = {.name = name_for(unhinted + std::string(hints)),
             .label = "cp.async",
             .role = Role::kAsyncCopy,
             .feature = Feature::kAsyncCopies,
             .needs = kSm80,
             .parameters = {writing(kShared, bytes), reading(kGlobal, bytes)},
             .effects = {.is_pending = true},
             .run = [fill](Invocation& call) { run_async_copy(call, fill); }};
  if (!hints.empty()) row.fallback = {name_for(unhinted), fmt::format("cp.async{}", hints), kWithoutHint};
  if (fill == ZeroFill::kSourceSize) row.parameters.push_back(value_of(kU32, Domain::range(0, bytes)));
  if (fill == ZeroFill::kIgnoreSource) row.parameters.push_back(value_of(kBool));
  constexpr std::array<std::string_view, 3> kFillOperands = {"", ", $2", ", p"};
  const std::string policy = hints.find("cache_hint") != std::string_view::npos ? take_policy(row) : "";
  std::string text =
      fmt::format("{} [$0], [$1], {}{}{};", opcode, bytes, kFillOperands[static_cast<size_t>(fill)], policy);
  if (fill == ZeroFill::kIgnoreSource) text = fmt::format("{{ .reg .pred p; setp.ne.u32 p, $2, 0; {} }}", text);
  add_asm(table, std::move(row), text);
}

void add_group_row(Table& table, std::string_view opcode, bool takes_count,
                   void (*act)(interp::TransferGroups& groups, size_t count, interp::Thread thread)) {
  const bool is_bulk = opcode.find("bulk") != std::string_view::npos;
  Row row = {.name = name_for(opcode),
             .label = is_bulk ? "bulk copy" : "cp.async",
             .feature = is_bulk ? Feature::kBulkCopies : Feature::kAsyncCopies,
             .needs = is_bulk ? kSm90 : kSm80,
             .effects = {.orders = true},
             .run = [=](Invocation& call) {
               auto& groups = is_bulk ? call.cluster.state.bulk_copies : call.cluster.state.copies;
               call.lanes.for_each([&](Lane lane) {
                 act(groups[call.thread(lane)], takes_count ? call.value(0, lane) : 0, call.thread(lane));
               });
             }};
  if (takes_count) row.parameters = {literal(0, 7)};
  add_asm(table, std::move(row), fmt::format("{}{};", opcode, takes_count ? " $0" : ""));
}

}  // namespace

void add_async_copies(Table& table) {
  using enum ZeroFill;
  for (const std::string_view hints : {"", ".L2::128B", ".L2::cache_hint"}) {
    for (const ZeroFill fill : {kNone, kSourceSize, kIgnoreSource}) {
      for (const uint32_t bytes : {4, 8, 16}) add_async_copy(table, "ca", bytes, fill, hints);
      add_async_copy(table, "cg", 16, fill, hints);
    }
  }
  using Groups = interp::TransferGroups;
  using interp::Thread;
  const auto commit = [](Groups& groups, size_t, Thread) { groups.commit(); };
  const auto wait = [](Groups& groups, size_t left, Thread thread) { groups.wait(left, thread); };
  add_group_row(table, "cp.async.commit_group", false, commit);
  add_group_row(table, "cp.async.wait_group", true, wait);
  add_group_row(table, "cp.async.wait_all", false, [](Groups& groups, size_t, Thread thread) {
    groups.commit();
    groups.wait(0, thread);
  });
  add_group_row(table, "cp.async.bulk.commit_group", false, commit);
  add_group_row(table, "cp.async.bulk.wait_group", true, wait);
  add_group_row(table, "cp.async.bulk.wait_group.read", true,
                [](Groups& groups, size_t left, Thread thread) { groups.wait_for_reading(left, thread); });
}

}  // namespace warpdiff::intrinsics
