#include "generator/gen/aggregates.h"

#include <algorithm>

#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/objects.h"
#include "generator/gen/rules.h"
#include "generator/ir/layout.h"

namespace warpdiff::gen {
namespace {

using enum Scalar;
using Kind = Record::Kind;

// Of the records in shared memory, whose arrays must fit.
constexpr size_t kMostRecordBytes = 32;

// Otherwise a thread has a fixed stack, and records stay small.
bool stack_is_known(const Context& context) {
  return !context.has(Feature::kRecursion) && !context.has(Feature::kFunctionPointers);
}

Type type_of(const Record& record) { return {.record = record.name}; }

Type add_record(Context& context, Record record) {
  if (record.name.empty()) record.name = context.new_name('S');
  if (find_named(context.program.records, record.name) == nullptr) context.program.records.push_back(record);
  return type_of(record);
}

void add_field(Record& record, Type type, int bit_width = 0) {
  record.fields.push_back({std::string("m").append(std::to_string(record.fields.size())), std::move(type), bit_width});
}

Type vector_type(Context& context) {
  constexpr std::array<std::string_view, kScalars.size()> kStems = {
      "", "char", "uchar", "short", "ushort", "int", "uint", "longlong", "ulonglong", "float", "double"};
  Scalar scalar = any_type(context);
  if (scalar == kBool) scalar = kU32;
  const int lanes = bits_of(scalar) == 64 ? 2 : context.rng.pick({2, 3, 4, 4});
  Record record = {std::string(kStems[static_cast<size_t>(scalar)]) + std::to_string(lanes), Kind::kVector};
  for (int lane = 0; lane < lanes; ++lane) record.fields.push_back({std::string(1, "xyzw"[lane]), {scalar}});
  return add_record(context, std::move(record));
}

Type struct_type(Context& context, int most_fields, bool may_nest);

Type field_type(Context& context, bool may_nest) {
  Rng& rng = context.rng;
  if (may_nest && rng.percent(15)) return struct_type(context, 2, false);
  if (may_nest && context.chance(Feature::kVectors, 15)) return vector_type(context);
  const Type scalar = {any_type(context)};
  return rng.percent(20) ? array_of(scalar, rng.between(2, 3)) : scalar;
}

Type struct_type(Context& context, int most_fields, bool may_nest) {
  Rng& rng = context.rng;
  Record record;
  for (int count = rng.between(most_fields / 2, most_fields); count > 0; --count) {
    if (may_nest && rng.percent(6)) add_field(record, add_record(context, {}));
    add_field(record, field_type(context, may_nest && stack_is_known(context)));
  }
  if (rng.percent(20)) record.alignment = rng.pick({16, 16, 32});
  for (const Field& field : record.fields) {
    if (record.alignment > 0)
      record.alignment = std::max(record.alignment, static_cast<int>(alignment_of(context.program, field.type)));
  }
  return add_record(context, std::move(record));
}

// `value_for` gives each scalar.
void define_by_parts(Context& context, const Type& type, const std::function<Expr(Scalar)>& value_for) {
  const bool is_volatile = type.record.empty() && context.chance(Feature::kVolatile, 15);
  Object object = {.place = context.declare_local('x', type, is_volatile),
                   .extent = type.is_array() ? type.extents[0] : 0,
                   .writable = true,
                   .addressable = !is_volatile,
                   .changed = true};
  for (const Expr& scalar : scalars_in(context, object)) context.assign(scalar, value_for(scalar.type.scalar));
  context.introduce(std::move(object));
}

void define_by_parts(Context& context, const Type& type) {
  const int constant_percent = context.rng.pick({0, 20, 90});
  define_by_parts(context, type, [&](Scalar scalar) {
    if (context.rng.percent(constant_percent)) return any_constant(context, scalar);
    return expression(context, scalar, context.rng.between(0, 1));
  });
}

void define_copy(Context& context, Expr source) {
  const Expr place = context.declare_local('x', source.type);
  context.assign(place, std::move(source));
  context.introduce({.place = place, .writable = true, .unread = true});
}

// Each thread's own record from the host; a vector makes a wide load.
void load_record(Context& context, const Type& type) {
  const uint32_t extent = context.rng.between(1, 2);
  const Variable row = {.type = array_of(type, extent),
                        .storage = Storage::kRow,
                        .is_const = true,
                        .is_restrict = context.chance(Feature::kRestrict, 50),
                        .fill = {.seed = context.rng.next()}};
  const Object& rows =
      context.introduce({.place = context.declare_global('b', row), .extent = extent, .spaces = only(Space::kGlobal)});
  define_copy(context, place_in(context, rows, {.type = type}));
}

void define_struct(Context& context) {
  // Only a struct that the host does not fill can be spelled as a class.
  if (context.chance(Feature::kClasses, 85)) return define_by_parts(context, struct_type(context, 4, true));
  if (in_kernel(context) && context.rng.percent(70)) return load_record(context, struct_type(context, 4, true));
  define_by_parts(context, struct_type(context, 2, false));
}

void define_vector(Context& context) {
  const Type type = vector_type(context);
  if (in_kernel(context) && context.rng.percent(65)) return load_record(context, type);
  define_by_parts(context, type);
}

void define_bit_fields(Context& context) {
  Record record;
  Scalar type = integer_type(context);
  for (int count = context.rng.between(2, 4); count > 0; --count) {
    if (context.rng.percent(35)) type = integer_type(context);
    const int widest = context.rng.percent(50) ? 8 : bits_of(type);
    add_field(record, {type}, record.fields.empty() || context.rng.percent(85) ? context.rng.between(1, widest) : 0);
  }
  define_by_parts(context, add_record(context, std::move(record)));
}

void define_class(Context& context) {
  Record record = {.kind = Kind::kClass};
  for (int count = context.rng.between(1, 3); count > 0; --count) add_field(record, {any_type(context)});
  define_by_parts(context, add_record(context, std::move(record)));
  if (context.rng.percent(50)) define_copy(context, context.frame.objects.back().place);
}

void pass_struct(Context& context) {
  Type type = struct_type(context, 4, true);
  if (stack_is_known(context) && context.rng.percent(40)) {
    Record large;
    add_field(large, type);
    const Type padding = {integer_type(context)};
    add_field(large, array_of(padding, context.rng.pick({16, 33, 64})));
    type = add_record(context, std::move(large));
  }
  const bool is_in_place = context.has(Feature::kGridConstants);
  const Variable argument = {.type = type,
                             .storage = Storage::kArgument,
                             .is_grid_constant = is_in_place,
                             .fill = {.seed = context.rng.next()}};
  // CUDA does not say in which space it lies.
  context.introduce({.place = context.declare_global('u', argument),
                     .spaces = is_in_place ? kAnySpace : only(Space::kLocal),
                     .addressable = is_in_place && !context.has(Feature::kAddressSpaces),
                     .uniform = true,
                     .unread = true});
}

void define_array(Context& context) {
  Rng& rng = context.rng;
  const Type scalar = {any_type(context)};
  if (!can_loop(context) || rng.percent(50)) {
    const bool is_square = rng.percent(20);
    return define_by_parts(context, is_square ? array_of(array_of(scalar, 2), 2) : array_of(scalar, rng.between(2, 4)));
  }
  const uint32_t extent = rng.pick({3, 4, 4, 6, 8});
  const Expr array = context.declare_local('x', array_of(scalar, extent));
  add_counted_loop(
      context, {.start = constant(kI32, 0), .limit = constant(kI32, extent)}, extent, [&](const Expr& counter) {
        context.assign(element(array, counter), mixed(context, expression(context, scalar.scalar, 1), counter));
      });
  context.introduce({.place = array, .extent = extent, .writable = true, .unread = true});
}

// A union is read through the member last written, which may differ between threads.
void define_union(Context& context) {
  Record record = {.kind = Kind::kUnion};
  for (int count = 0; count < 2; ++count) add_field(record, {integer_type(context)});
  const Expr place = context.declare_local('x', add_record(context, record));
  const Expr first = member(place, record.fields[0]);
  const Expr second = member(place, record.fields[1]);
  context.assign(first, expression(context, first.type.scalar));
  if (!context.chance(Feature::kBranches, 60)) {
    context.assign(second, mixed(context, expression(context, second.type.scalar), first));
    context.introduce({.place = second, .writable = true, .addressable = false, .unread = true});
    return;
  }
  const Expr switched = context.declare_local('c', {kBool});
  context.assign(switched, condition(context));
  add_under(context, switched, [&] { context.assign(second, expression(context, second.type.scalar)); });
  absorb(context, choose(switched, convert(second, first.type.scalar), first));
}

bool has_bytes(const Object& object) {
  const Type& type = object.place.type;
  return !object.hidden && object.addressable && type.pointer == Pointer::kNone && type.record.empty() &&
         type.extents.size() <= 1 && is_integer(type.scalar);
}

void view_bytes(Context& context) {
  std::vector<Object*> candidates;
  for (Object& object : context.frame.objects) {
    if (has_bytes(object)) candidates.push_back(&object);
  }
  if (candidates.empty()) {
    const Expr place = context.declare_local('v', {kU32});
    context.assign(place, expression(context, kU32));
    candidates.push_back(&context.introduce({.place = place, .writable = true}));
  }
  Object& object = *context.rng.pick(candidates);
  const uint32_t size = bytes_of(object.place.type.scalar) * std::max(object.extent, 1U);
  const Expr byte = {.kind = Expr::Kind::kByte, .type = {kU8}, .operands = {object.place, index_below(context, size)}};
  if (!offers(context, object, {.writable = true}) || context.rng.percent(45)) return absorb(context, byte);
  context.assign(byte, expression(context, kU8));
  object.changed = true;
}

// The records that can be read here and hold a scalar.
std::vector<Type> records_where(const Context& context, const std::function<bool(const Record&)>& accepts) {
  std::vector<Type> types;
  for (const Record& record : context.program.records) {
    const Type type = type_of(record);
    if (!record.fields.empty() && accepts(record) && can_find(context, {.type = type})) types.push_back(type);
  }
  return types;
}

std::vector<Type> copyable_records(const Context& context) {
  return records_where(context, [](const Record&) { return true; });
}

std::vector<Type> small_records(const Context& context) {
  return records_where(context, [&](const Record& record) {
    return record.kind != Kind::kClass && size_of(context.program, type_of(record)) <= kMostRecordBytes;
  });
}

void copy_record(Context& context) {
  const Type type = context.rng.pick(copyable_records(context));
  Expr source = find_place(context, {.type = type}).place;
  const Want target = {.type = type, .writable = true};
  if (can_find(context, target) && context.rng.percent(60)) {
    Expr place = find_place(context, target).place;
    if (place != source) {
      return add_maybe_under_condition(context, [&] { context.assign(place, source); });
    }
  }
  define_copy(context, std::move(source));
}

constexpr auto kAggregateRules = std::to_array<Rule>({
    {"array", Feature::kArrays, 9, 3, always, define_array},
    {"struct", Feature::kStructs, 8, 3, always, define_struct},
    {"bit-fields", Feature::kBitFields, 10, 4, always, define_bit_fields},
    {"class", Feature::kConstructors, 10, 3, always, define_class},
    {"vector", Feature::kVectors, 9, 3, always, define_vector},
    {"union", Feature::kUnions, 8, 3, always, define_union},
    {"struct parameter", Feature::kStructParameters, 8, 2, in_kernel, pass_struct},
    {"grid constant", Feature::kGridConstants, 6, 2, in_kernel, pass_struct},
    {"bytes", Feature::kByteViews, 16, 1, always, view_bytes},
    {"copy record", Feature::kCore, 10, 2, [](const Context& context) { return !copyable_records(context).empty(); },
     copy_record},
});

}  // namespace

bool has_plain_records(const Context& context) {
  return context.has(Feature::kStructs) || context.has(Feature::kVectors);
}

Type plain_record(Context& context) {
  const bool is_vector = !context.has(Feature::kStructs) || context.chance(Feature::kVectors, 50);
  return is_vector ? vector_type(context) : struct_type(context, 3, true);
}

bool has_record_in_scope(const Context& context) { return !small_records(context).empty(); }

Type record_in_scope(Context& context) { return context.rng.pick(small_records(context)); }

std::span<const Rule> aggregate_rules() { return kAggregateRules; }

}  // namespace warpdiff::gen
