// Read-only data from outside the kernel, and global memory of each thread's own.
#include "generator/gen/tables.h"

#include "generator/gen/aggregates.h"
#include "generator/gen/expressions.h"
#include "generator/gen/objects.h"
#include "generator/gen/rules.h"
#include "generator/ir/layout.h"

namespace warpdiff::gen {
namespace {

using enum Scalar;

// Many programs share a module's 64 KiB.
constexpr size_t kMostConstantBytes = 1536;
constexpr size_t kMostTableBytes = 512;
constexpr Spaces kGlobal = only(Space::kGlobal);

Type table_element(Context& context) {
  if (has_plain_records(context) && context.rng.percent(25)) return plain_record(context);
  if (context.chance(Feature::kNarrow, 75)) return {context.rng.pick({kI8, kU8, kI8, kU8, kI16, kU16})};
  const Scalar type = any_type(context);
  return {type == kBool ? kU32 : type};
}

Type table_type(Context& context) {
  Type element = table_element(context);
  if (element.is_scalar() && context.chance(Feature::kArrays, 30))
    element = array_of(element, context.rng.between(2, 4));
  uint32_t extent = context.rng.pick({4, 5, 8, 16, 16, 16, 32, 256});
  while (extent > 1 && extent * size_of(context.program, element) > kMostTableBytes) extent /= 2;
  return array_of(element, extent);
}

bool has_room_for_table(const Context& context) {
  return constant_bytes(context.program) + kMostTableBytes <= kMostConstantBytes;
}

const Want kTable = {.spaces = only(Space::kConstant)};

void read_table(Context& context) {
  if (!can_find(context, kTable)) introduce_table(context);
  Expr value = find_place(context, kTable).place;
  if (context.rng.percent(25)) value = compute("not", {convert(std::move(value), kBool)});
  absorb(context, std::move(value));
}

// One table at a sum of entries of another.
void read_table_of_tables(Context& context) {
  Object& outer = introduce_table(context);
  Expr index = convert(find_place(context, kTable).place, kU32);
  if (context.rng.percent(50)) index = compute("add", {index, convert(find_place(context, kTable).place, kU32)});
  Object entry = {.place = element(outer.place, wrapped_below(context, index, outer.extent))};
  if (entry.place.type.is_array()) entry.extent = entry.place.type.extents[0];
  absorb(context, read(context, entry));
}

void introduce_buffer(Context& context, bool is_restrict) {
  const uint32_t extent = context.rng.pick({8, 16, 64});
  const Variable buffer = {.type = array_of(table_element(context), extent),
                           .storage = Storage::kBuffer,
                           .is_const = true,
                           .is_restrict = is_restrict,
                           .fill = {.seed = context.rng.next()}};
  context.introduce({.place = context.declare_global('b', buffer),
                     .extent = extent,
                     .spaces = kGlobal,
                     .uniform = true,
                     .common = true,
                     .unread = true});
}

// Part of the output, which the thread may also read back.
void introduce_own_row(Context& context, bool is_restrict) {
  const uint32_t extent = context.rng.pick({1, 2, 4});
  const Variable row = {.type = array_of({integer_type(context)}, extent),
                        .storage = Storage::kRow,
                        .is_restrict = is_restrict,
                        .fill = {.seed = context.rng.next()}};
  const Object& object = context.introduce({.place = context.declare_global('g', row),
                                            .extent = extent,
                                            .spaces = kGlobal,
                                            .writable = true,
                                            .observed = true});
  const Expr place = place_in(context, object, {});
  context.assign(place, mixed(context, place, expression(context, place.type.scalar)));
}

void introduce_restricted(Context& context) {
  if (context.rng.percent(50)) return introduce_buffer(context, true);
  introduce_own_row(context, true);
}

// The thread's element of a __device__ array, where a vector makes wide stores.
void introduce_device_cell(Context& context) {
  const bool copies_record = has_record_in_scope(context) && context.rng.percent(60);
  const Type type = copies_record ? record_in_scope(context) : Type{any_type(context)};
  const bool is_volatile = !copies_record && context.chance(Feature::kVolatile, 40);
  const Variable array = {
      .type = array_of(type, context.program.shape.threads()), .storage = Storage::kDevice, .is_volatile = is_volatile};
  const Expr first = compute("mul", {builtin(Builtin::kBlock), builtin(Builtin::kBlockSize)});
  const Expr cell = element(context.declare_global('d', array), compute("add", {first, builtin(Builtin::kThread)}));
  context.assign(cell, copies_record ? find_place(context, {.type = type}).place : expression(context, type.scalar));
  context.introduce({.place = cell, .spaces = kGlobal, .writable = true, .addressable = !is_volatile, .unread = true});
}

bool wants_memory(const Context& context) {
  return context.has(Feature::kPointers) || context.has(Feature::kVolatile) || context.has(Feature::kVectors);
}

bool wants_kernel_memory(const Context& context) { return in_kernel(context) && wants_memory(context); }

constexpr auto kTableRules = std::to_array<Rule>({
    {"table", Feature::kTables, 10, 1,
     [](const Context& context) { return can_find(context, kTable) || has_room_for_table(context); }, read_table},
    {"table of tables", Feature::kTables, 3, 1, has_room_for_table, read_table_of_tables},
    {"buffer", Feature::kCore, 4, 2, wants_kernel_memory, [](Context& context) { introduce_buffer(context, false); }},
    {"own row", Feature::kCore, 3, 1, wants_kernel_memory, [](Context& context) { introduce_own_row(context, false); }},
    {"restrict", Feature::kRestrict, 10, 1, in_kernel, introduce_restricted},
    {"device cell", Feature::kCore, 3, 2,
     [](const Context& context) { return !context.frame.is_pure && !context.in_child && wants_memory(context); },
     introduce_device_cell},
});

}  // namespace

Object& introduce_table(Context& context) {
  const Variable table = {.type = table_type(context),
                          .storage = context.rng.pick({Storage::kConstant, Storage::kHostConstant}),
                          .fill = {.seed = context.rng.next()}};
  return context.introduce({.place = context.declare_global('t', table),
                            .extent = table.type.extents[0],
                            .spaces = only(Space::kConstant),
                            .uniform = true,
                            .common = true,
                            .lasting = true});
}

// An argument takes one path for the whole grid, so most of these differ from block to block.
void introduce_uniform_input(Context& context) {
  const Type type = {context.rng.percent(60) ? word_type(context) : any_type(context)};
  const Fill fill = {.seed = context.rng.next()};
  Expr place;
  if (context.rng.percent(40)) {
    place = context.declare_global('u', {.type = type, .storage = Storage::kArgument, .fill = fill});
  } else {
    const Type per_block = array_of(type, context.program.shape.blocks);
    place =
        context.declare_global('u', {.type = per_block, .storage = Storage::kBuffer, .is_const = true, .fill = fill});
    place = element(std::move(place), builtin(Builtin::kBlock));
  }
  context.introduce({.place = std::move(place), .spaces = kGlobal, .addressable = false, .uniform = true});
}

std::span<const Rule> table_rules() { return kTableRules; }

}  // namespace warpdiff::gen
