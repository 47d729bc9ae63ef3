// Loads and stores of every width and qualifier, in the bytes of any integers.
#include <fmt/ranges.h>

#include "generator/intrinsics/table.h"

namespace warpdiff::intrinsics {
namespace {

// What one access moves. Elements narrower than 32 bits are extended in their registers.
struct Vector {
  Scalar element;
  size_t count;
  std::string_view cuda;

  [[nodiscard]] uint32_t bytes() const { return count * bytes_of(element); }
  [[nodiscard]] Scalar in_register() const { return bits_of(element) == 64 ? kU64 : is_signed(element) ? kI32 : kU32; }
  [[nodiscard]] std::string ptx() const {
    return fmt::format("{}{}{}", count > 1 ? fmt::format("v{}.", count) : "", is_signed(element) ? 's' : 'u',
                       bits_of(element));
  }
};

constexpr auto kVectors = std::to_array<Vector>({
    {kU32, 1, "unsigned"},
    {kU64, 1, "unsigned long long"},
    {kU16, 1, "unsigned short"},
    {kI16, 1, "short"},
    {kU8, 1, "unsigned char"},
    {kI8, 1, "signed char"},
    {kU32, 2, "uint2"},
    {kU32, 4, "uint4"},
    {kU64, 2, "ulonglong2"},
    {kI16, 2, "short2"},
    {kU8, 4, "uchar4"},
    {kU32, 8, ""},
    {kU64, 4, ""},
});
constexpr uint32_t kWidestBeforeSm100 = 16;
constexpr Target kHas256Bits = {.arch = 100, .toolkit = 1209};

struct Qualifiers {
  std::string_view opcode;
  Feature feature;
  int arch = 0;

  [[nodiscard]] bool names(std::string_view part) const { return opcode.find(part) != std::string_view::npos; }
  [[nodiscard]] bool is_store() const { return opcode.starts_with("st"); }
};

constexpr Feature kMemoryViews = Feature::kMemoryViews;
constexpr Feature kCacheHints = Feature::kCacheHints;
constexpr Feature kMemoryOrders = Feature::kMemoryOrders;
constexpr auto kInstructions = std::to_array<Qualifiers>({
    {"ld", kMemoryViews},
    {"ld.global", kMemoryViews},
    {"ld.shared", kMemoryViews},
    {"ld.volatile", kMemoryViews},
    {"ld.volatile.shared", kMemoryViews},
    {"ld.global.nc", kCacheHints},
    {"ld.global.ca", kCacheHints},
    {"ld.global.cg", kCacheHints},
    {"ld.global.cs", kCacheHints},
    {"ld.global.L1::evict_last", kCacheHints, 70},
    {"ld.global.L1::evict_first.L2::64B", kCacheHints, 75},
    {"ld.global.nc.L1::no_allocate.L2::256B", kCacheHints, 80},
    {"ld.global.L2::cache_hint", kCacheHints},
    {"ld.global.nc.L2::cache_hint.L2::128B", kCacheHints},
    {"ld.relaxed.gpu.global.L2::cache_hint", kCacheHints},
    {"ld.relaxed.cta", kMemoryOrders, 70},
    {"ld.acquire.gpu.global", kMemoryOrders, 70},
    {"ld.acquire.cta.shared", kMemoryOrders, 70},
    {"ld.acquire.cluster", kMemoryOrders, 90},
    {"st", kMemoryViews},
    {"st.global", kMemoryViews},
    {"st.shared", kMemoryViews},
    {"st.volatile", kMemoryViews},
    {"st.volatile.shared", kMemoryViews},
    {"st.global.L1::no_allocate", kCacheHints, 70},
    {"st.global.L2::cache_hint", kCacheHints},
    {"st.global.cs.L2::cache_hint", kCacheHints},
    {"st.relaxed.sys", kMemoryOrders, 70},
    {"st.release.gpu.global", kMemoryOrders, 70},
    {"st.release.cta.shared", kMemoryOrders, 70},
});

// CUDA's own functions. The first four do not tell the compiler that they read memory, so it must be read-only.
constexpr auto kCacheFunctions =
    std::to_array<std::string_view>({"ldg", "ldca", "ldcg", "ldcs", "ldlu", "ldcv", "stwb", "stcg", "stcs", "stwt"});
constexpr size_t kReadOnlyFunctions = 4;

Region target_of(const Invocation& call, Lane lane) {
  const Region own = call.region(0, lane);
  const bool is_remote = call.row.role == Role::kRemoteLoad || call.row.role == Role::kRemoteStore;
  return is_remote ? call.in_block(own, call.value(call.row.parameters.size() - 1, lane)) : own;
}

void run_load(Invocation& call, const Vector& vector) {
  const size_t size = bytes_of(vector.element);
  call.lanes.for_each([&](Lane lane) {
    Bytes32 bytes;
    target_of(call, lane).read(call.thread(lane), Access::kRead, bytes);
    for (size_t index = 0; index < vector.count; ++index) {
      call.give(index, lane, to_integer(word_at(bytes, index * size, size), vector.element));
    }
  });
}

void run_store(Invocation& call, const Vector& vector) {
  const size_t size = bytes_of(vector.element);
  call.lanes.for_each([&](Lane lane) {
    Bytes32 bytes;
    for (size_t index = 0; index < vector.count; ++index)
      put_word(bytes, index * size, size, call.value(1 + index, lane));
    target_of(call, lane).write(call.thread(lane), Access::kWrite, bytes);
  });
}

std::string access_name(std::string_view stem, const Vector& vector) {
  return name_for(fmt::format("{}.{}", stem, vector.ptx()));
}

Fallback fallback_to(std::string_view plainer_stem, std::string_view stem, const Vector& vector) {
  return {access_name(plainer_stem, vector),
          fmt::format("{}{}", stem, vector.bytes() > kWidestBeforeSm100 ? " of 256 bits" : ""),
          plainer_stem.ends_with("unaligned") ? "a `memcpy` that assumes no alignment" : "a plain access"};
}

Row access_row(std::string_view stem, bool is_store, const Vector& vector, Feature feature, Spaces spaces) {
  Row row = {
      .name = access_name(stem, vector),
      .label = feature == kCacheHints     ? "cache hint"
               : feature == kMemoryOrders ? "memory order"
                                          : "memory view",
      .role = is_store ? Role::kStore : Role::kLoad,
      .feature = feature,
      // Few programs are built for the targets that have these, and few objects are aligned for them.
      .weight = vector.bytes() > kWidestBeforeSm100 ? 6 : 1,
      .parameters = {is_store ? writing(spaces, vector.bytes()) : reading(spaces, vector.bytes())},
      .fallback = fallback_to(is_store ? "store" : "load", stem, vector),
      .run = [&vector, is_store](Invocation& call) { is_store ? run_store(call, vector) : run_load(call, vector); }};
  if (is_store) {
    row.parameters.resize(1 + vector.count, value_of(vector.in_register()));
  } else {
    row.results.assign(vector.count, vector.in_register());
  }
  return row;
}

std::string access_text(std::string_view opcode, const Vector& vector, std::string_view address,
                        std::string_view policy = "") {
  return opcode.starts_with("st")
             ? fmt::format("{}.{} [{}], $1..{}{};", opcode, vector.ptx(), address, vector.count, policy)
             : fmt::format("{}.{} $r*, [{}]{};", opcode, vector.ptx(), address, policy);
}

void add_instruction(Table& table, const Qualifiers& form, const Vector& vector) {
  const bool is_wide = vector.bytes() > kWidestBeforeSm100;
  if (is_wide && !form.names("global")) return;
  const bool is_weak = form.opcode.size() == 2;
  const Spaces spaces = form.names("global")   ? kGlobal
                        : form.names("shared") ? kShared
                                               : kSharedOrGlobal | (is_weak ? only(Space::kLocal) : 0);
  Row row = access_row(form.opcode, form.is_store(), vector, form.feature, spaces);
  row.needs = is_wide ? kHas256Bits : Target{.arch = form.arch};
  row.parameters[0].is_constant = form.names(".nc");
  const std::string policy = form.names("cache_hint") ? take_policy(row) : "";
  add_asm(table, std::move(row), access_text(form.opcode, vector, "$0", policy));
}

// "(T)p1, (T)p2".
std::string stored_elements(const Vector& vector) {
  std::vector<std::string> elements;
  while (elements.size() < vector.count)
    elements.push_back(fmt::format("({})p{}", info(vector.element).cuda, elements.size() + 1));
  return fmt::to_string(fmt::join(elements, ", "));
}

void add_cache_function(Table& table, size_t function, const Vector& vector) {
  const std::string_view name = kCacheFunctions[function];
  const bool is_store = name.starts_with("st");
  Row row = access_row(name, is_store, vector, kCacheHints, kGlobal);
  row.parameters[0].is_constant = function < kReadOnlyFunctions;
  if (function == 0) row.weight = 3;
  if (is_store) {
    add_with_helper(table, std::move(row),
                    {fmt::format("{} v = {{{}}};", vector.cuda, stored_elements(vector)),
                     fmt::format("__{}(({}*)p0, v);", name, vector.cuda)});
    return;
  }
  std::vector<std::string> body = {fmt::format("{0} v = __{1}((const {0}*)p0);", vector.cuda, name)};
  for (size_t index = 0; index < vector.count; ++index) {
    body.push_back(vector.count == 1 ? "r0 = v;" : fmt::format("r{} = v.{};", index, "xyzw"[index]));
  }
  add_with_helper(table, std::move(row), body);
}

// Plain C++: memcpy may view any bytes as any type.
void add_view(Table& table, Row row, const Vector& vector, std::string_view pointer) {
  const uint32_t alignment = row.parameters[0].alignment;
  const std::string address =
      alignment > 1 ? fmt::format("__builtin_assume_aligned({}, {})", pointer, alignment) : std::string(pointer);
  const std::string array =
      fmt::format("__align__({}) {} v[{}]", vector.bytes(), info(vector.element).cuda, vector.count);
  row.weight *= 4;
  if (row.results.empty()) {
    add_with_helper(table, std::move(row),
                    {fmt::format("{} = {{{}}};", array, stored_elements(vector)),
                     fmt::format("memcpy({}, v, sizeof v);", address)});
    return;
  }
  std::vector<std::string> body = {array + ';', fmt::format("memcpy(v, {}, sizeof v);", address)};
  for (size_t index = 0; index < vector.count; ++index) body.push_back(fmt::format("r{0} = v[{0}];", index));
  add_with_helper(table, std::move(row), body);
}

void add_views(Table& table, bool is_store, const Vector& vector, bool is_aligned) {
  const bool is_wide = vector.bytes() > kWidestBeforeSm100;
  const bool may_be_unaligned = vector.bytes() > 1 && !is_wide;
  if (!is_aligned && !may_be_unaligned) return;
  const std::string stem = is_store ? "store" : "load";
  Row row = access_row(is_aligned ? stem : stem + ".unaligned", is_store, vector, kMemoryViews,
                       kSharedOrGlobal | only(Space::kLocal));
  row.fallback =
      is_aligned && may_be_unaligned ? fallback_to(stem + ".unaligned", "aligned " + stem, vector) : Fallback();
  if (!is_aligned) row.parameters[0].alignment = 1;
  if (is_wide) row.needs = kHas256Bits;
  add_view(table, std::move(row), vector, "p0");
}

// What cuda::annotated_ptr is made of. Unlike inline PTX, the optimiser sees such an access.
void add_annotated_view(Table& table, bool is_store, const Vector& vector) {
  Row row = access_row(is_store ? "annotated.store" : "annotated.load", is_store, vector, kCacheHints, kGlobal);
  if (vector.bytes() > kWidestBeforeSm100) row.needs = kHas256Bits;
  take_policy(row);
  const std::string pointer = fmt::format("__nv_associate_access_property(p0, p{})", row.parameters.size() - 1);
  add_view(table, std::move(row), vector, pointer);
}

void add_remote_accesses(Table& table, bool is_store, const Vector& vector) {
  const std::string_view in_cuda = is_store ? "remote.store" : "remote.load";
  const auto remote_row = [&](std::string_view stem) {
    Row row = access_row(stem, is_store, vector, Feature::kDistributedShared, kShared);
    row.label = "distributed shared memory";
    row.role = is_store ? Role::kRemoteStore : Role::kRemoteLoad;
    row.needs = kSm90;
    row.parameters.push_back(kRank);
    row.fallback = stem == in_cuda ? Fallback() : fallback_to(in_cuda, stem, vector);
    return row;
  };
  const size_t rank = is_store ? 1 + vector.count : 1;
  add_view(table, remote_row(in_cuda), vector, fmt::format("__cluster_map_shared_rank(p0, p{})", rank));
  const std::string opcode = fmt::format("{}.shared::cluster", is_store ? "st" : "ld");
  add_asm(table, remote_row(opcode),
          fmt::format("{{ {} {} }}", map_to_block("a", 0, rank), access_text(opcode, vector, "a")));
}

}  // namespace

void add_loads_and_stores(Table& table) {
  // A store has no sign.
  const auto for_each_vector = [](bool is_store, bool takes_wide, const auto& visit) {
    for (const Vector& vector : kVectors) {
      if (is_store && is_signed(vector.element) && vector.count == 1) continue;
      if (takes_wide || vector.bytes() <= kWidestBeforeSm100) visit(vector);
    }
  };
  for (const bool is_store : {false, true}) {
    for (const bool is_aligned : {true, false}) {
      for_each_vector(is_store, true, [&](const Vector& vector) { add_views(table, is_store, vector, is_aligned); });
    }
    for_each_vector(is_store, false, [&](const Vector& vector) { add_remote_accesses(table, is_store, vector); });
  }
  for (size_t function = 0; function < kCacheFunctions.size(); ++function) {
    for_each_vector(kCacheFunctions[function].starts_with("st"), false,
                    [&](const Vector& vector) { add_cache_function(table, function, vector); });
  }
  for (const bool is_store : {false, true}) {
    for_each_vector(is_store, true, [&](const Vector& vector) { add_annotated_view(table, is_store, vector); });
  }
  for (const Qualifiers& form : kInstructions) {
    for_each_vector(form.is_store(), true, [&](const Vector& vector) { add_instruction(table, form, vector); });
  }
}

}  // namespace warpdiff::intrinsics
