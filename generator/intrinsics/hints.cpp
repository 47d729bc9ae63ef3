// What changes no value: prints, assumptions, cache policies, prefetches and fences.
#include <fmt/ranges.h>

#include "generator/intrinsics/table.h"

namespace warpdiff::intrinsics {
namespace {

// NVRTC knows printf and has no such header.
constexpr std::string_view kDeclarePrintf = "#ifndef __CUDACC_RTC__\n#include <cstdio>\n#endif";

void do_nothing(Invocation& /*call*/) {}

std::string_view printf_conversion(Scalar type) {
  if (is_float(type)) return "%g";
  if (bits_of(type) == 64) return is_signed(type) ? "%lld" : "%llu";
  return type == kU32 ? "%u" : "%d";
}

std::string printf_call(std::span<const Expr> values) {
  std::vector<std::string_view> conversions;
  std::string arguments;
  for (const Expr& value : values) {
    arguments += fmt::format(", ${}", conversions.size());
    conversions.push_back(printf_conversion(value.type.scalar));
  }
  return fmt::format(R"(printf("{}\n"{}))", fmt::join(conversions, " "), arguments);
}

void add_policy(Table& table, std::string_view priorities, std::string_view fraction) {
  add_asm(table,
          {.name = name_for(fmt::format("createpolicy.{}", priorities)),
           .label = "cache policy",
           .role = Role::kPolicy,
           .feature = Feature::kCacheHints,
           .needs = kSm80,
           .results = {kU64},
           .gives_policy = true,
           .run = [](Invocation& call) { call.lanes.for_each([&](Lane lane) { call.give(0, lane, 0); }); }},
          fmt::format("createpolicy.fractional.{}.b64 $r0, {};", priorities, fraction));
}

// It reads nothing, so it cannot race, but its address must be sound.
void add_prefetch(Table& table, std::string_view opcode, Target needs, Spaces spaces, uint32_t bytes = 1) {
  Row row = {
      .name = name_for(opcode),
      .label = "prefetch",
      .role = Role::kPrefetch,
      .feature = Feature::kCacheHints,
      .needs = needs,
      .parameters = {{.kind = Parameter::Kind::kMemory, .spaces = spaces, .bytes = bytes, .alignment = bytes}},
      .effects = {.is_kept = true},
      .run = [](Invocation& call) { call.lanes.for_each([&](Lane lane) { std::ignore = call.region(0, lane); }); }};
  const std::string policy = opcode.ends_with("cache_hint") ? take_policy(row) : "";
  add_asm(table, std::move(row),
          fmt::format("{} [$0]{}{};", opcode, bytes > 1 ? fmt::format(", {}", bytes) : "", policy));
}

Row fence_row(std::string_view opcode, Target needs) {
  return {.name = name_for(opcode),
          .label = "fence",
          .role = Role::kFence,
          .feature = Feature::kMemoryOrders,
          .needs = needs,
          .effects = {.is_kept = true},
          .run = do_nothing};
}

void add_fences(Table& table) {
  for (const std::string_view name : {"threadfence", "threadfence_block", "threadfence_system"}) {
    add(table, fence_row(name, kSm70)).cuda = fmt::format("__{}()", name);
  }
  for (const std::string_view opcode : {"fence.acq_rel.cta", "fence.acq_rel.gpu", "fence.sc.cta"}) {
    add_asm(table, fence_row(opcode, kSm70), fmt::format("{};", opcode));
  }
  add_asm(table, fence_row("fence.acq_rel.cluster", kSm90), "fence.acq_rel.cluster;");
}

}  // namespace

void add_hints(Table& table) {
  add(table, {.name = "@printf",
              .label = "printf",
              .feature = Feature::kPrintf,
              .effects = {.is_kept = true},
              .helpers = {std::string(kDeclarePrintf)},
              .variadic_cuda = printf_call,
              .run = [](Invocation& call) { call.count_prints(); }});
  add(table, {.name = "@assume",
              .label = "assumption",
              .feature = Feature::kAssumptions,
              .parameters = {value_of(kBool, Domain::range(1, 1))},
              .effects = {.is_kept = true},
              .cuda = "__builtin_assume($0)",
              .run = do_nothing});

  add_policy(table, "L2::evict_first", "1.0");
  add_policy(table, "L2::evict_last", "1.0");
  add_policy(table, "L2::evict_normal", "0.5");
  add_policy(table, "L2::evict_last.L2::evict_first", "0.25");
  add_policy(table, "L2::evict_unchanged", "1.0");

  add_prefetch(table, "prefetch.global.L2", {}, kGlobal);
  add_prefetch(table, "prefetch.global.L1", {}, kGlobal);
  add_prefetch(table, "prefetch.L1", {}, kGlobal | only(Space::kLocal));
  add_prefetch(table, "prefetch.global.L2::evict_last", kSm80, kGlobal);
  add_prefetch(table, "cp.async.bulk.prefetch.L2.global", kSm90, kGlobal, 16);
  add_prefetch(table, "cp.async.bulk.prefetch.L2.global.L2::cache_hint", kSm90, kGlobal, 16);
  add_fences(table);
}

}  // namespace warpdiff::intrinsics
