// Loads, stores and prefetches of every width and qualifier, and atomics on more than one integer.
#include <algorithm>

#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/objects.h"
#include "generator/gen/rules.h"
#include "generator/gen/shared.h"
#include "generator/gen/tiles.h"

namespace warpdiff::gen {
namespace {

using enum Scalar;

RowTest with_feature(Feature feature, const RowTest& test) {
  return [=](const IntrinsicRow& row) { return row.feature == feature && test(row); };
}

// Where the row can start within the object.
Expr place_for(Context& context, const Object& object, const Parameter& memory) {
  const uint32_t size = bytes_of(object.place.type.scalar);
  const bool in_bytes =
      memory.alignment < size && object.place.type.is_array() && context.chance(Feature::kByteViews, 70);
  const uint32_t unit = in_bytes ? 1 : size;
  const uint32_t step = std::max(memory.alignment, unit);
  const uint32_t places = (object.alignment - memory.bytes) / step + 1;
  Expr index = context.rng.percent(55) ? word(context.rng.below(places)) : convert(index_below(context, places), kU32);
  if (step != unit)
    index = index.kind == Expr::Kind::kConstant ? word(index.bits * step / unit)
                                                : compute("mul", {index, word(step / unit)});
  if (!in_bytes) return element(object.place, std::move(index));
  return {.kind = Expr::Kind::kByte, .type = {kU8}, .operands = {object.place, std::move(index)}};
}

RowTest fitting(const Object& object) {
  return [&object](const IntrinsicRow& row) {
    const Parameter& memory = row.parameters[0];
    return (memory.spaces & object.spaces) != 0 && !memory.is_constant && memory.bytes <= object.alignment;
  };
}

void access_own_bytes(Context& context, Object& object, const RowTest& test) {
  const bool stores = has_row(context, Role::kStore, test) && context.rng.percent(50);
  const IntrinsicRow& row = pick_row(context, stores ? Role::kStore : Role::kLoad, test);
  absorb_all(context, add_intrinsic(context, row, {place_for(context, object, row.parameters[0])}));
  object.changed |= stores;
}

// 16 or 32 aligned bytes that only this thread uses. They stay in scope, for ordinary statements too.
Object& introduce_own_bytes(Context& context, Space space) {
  const Scalar type = context.chance(Feature::kInt64, 25)    ? kU64
                      : context.chance(Feature::kNarrow, 15) ? kU16
                                                             : word_type(context);
  const uint32_t bytes = (space == Space::kGlobal || type == kU64) && context.rng.percent(50) ? 32 : 16;
  const uint32_t count = bytes / bytes_of(type);
  Object object = {.extent = count, .spaces = only(space), .writable = true, .alignment = bytes};
  if (space == Space::kGlobal) {
    object.place = context.declare_global(
        'g', {.type = array_of({type}, count), .storage = Storage::kRow, .fill = {.seed = context.rng.next()}});
    object.observed = true;
    return context.introduce(std::move(object));
  }
  if (space == Space::kLocal) {
    object.place = context.declare_local('x', array_of({type}, count));
    context.frame.function.locals.back().alignment = bytes;
  } else {
    const Type rows = array_of(array_of({type}, count), context.block_size());
    const Expr array = context.declare_global('s', {.type = rows, .storage = Storage::kShared, .alignment = bytes});
    object.place = element(array, permuted_thread(context));
  }
  for (uint32_t index = 0; index < count; ++index)
    context.assign(element(object.place, index), expression(context, type, context.rng.between(0, 1)));
  object.changed = true;
  return context.introduce(std::move(object));
}

// Only memcpy and the plainest PTX reach local memory.
std::vector<Space> spaces_for(const Context& context, Feature feature) {
  std::vector<Space> spaces;
  if (in_kernel(context)) spaces.push_back(Space::kGlobal);
  if (context.frame.is_pure || !context.has(Feature::kArrays) || feature == Feature::kCacheHints) return spaces;
  if (feature == Feature::kMemoryViews) spaces.push_back(Space::kLocal);
  if (in_kernel(context) && context.has(Feature::kShared) && has_room_for_tiles(context))
    spaces.push_back(Space::kShared);
  return spaces;
}

template <Feature kFeature>
bool can_view_new_bytes(const Context& context) {
  return !spaces_for(context, kFeature).empty();
}

template <Feature kFeature>
void view_new_bytes(Context& context) {
  Object& object = introduce_own_bytes(context, context.rng.pick(spaces_for(context, kFeature)));
  access_own_bytes(context, object, with_feature(kFeature, fitting(object)));
  for (int more = context.rng.between(0, 2); more > 0; --more) {
    add_maybe_under_condition(context, [&] { access_own_bytes(context, object, fitting(object)); });
  }
}

template <Feature kFeature>
bool is_viewable(const Context& context, const Object& object) {
  return object.alignment > 0 && !object.hidden &&
         has_row(context, Role::kLoad, with_feature(kFeature, fitting(object)));
}

template <Feature kFeature>
bool can_view_again(const Context& context) {
  return std::ranges::any_of(context.frame.objects,
                             [&](const Object& object) { return is_viewable<kFeature>(context, object); });
}

template <Feature kFeature>
void view_again(Context& context) {
  std::vector<Object*> objects;
  for (Object& object : context.frame.objects) {
    if (is_viewable<kFeature>(context, object)) objects.push_back(&object);
  }
  Object& object = *context.rng.pick(objects);
  access_own_bytes(context, object, with_feature(kFeature, fitting(object)));
}

// A loop's counter, if there is one to walk the stages with.
Expr current_trip(const Context& context) {
  const auto is_counter = [](const Object& object) { return object.bound > 0; };
  const auto counter = std::ranges::find_if(context.frame.objects.rbegin(), context.frame.objects.rend(), is_counter);
  return counter == context.frame.objects.rend() ? word(0) : convert(counter->place, kU32);
}

uint32_t slot_bytes_for(const IntrinsicRow& row) { return std::max<uint32_t>(row.parameters[0].bytes, 4); }

template <Feature kFeature>
void load_input(Context& context) {
  const IntrinsicRow& row = pick_row(context, Role::kLoad, [](const IntrinsicRow& one) {
    return one.feature == kFeature && (one.parameters[0].spaces & only(Space::kGlobal)) != 0;
  });
  const Tile tile =
      input_tile(context, context.block_size(), std::max(slot_bytes_for(row), context.rng.pick({4U, 16U})));
  const auto place = [&] {
    const Expr stage = input_stage(context, current_trip(context));
    return slot_of(context, tile, stage, any_slot(context, tile));
  };
  const RowTest fits = [&](const IntrinsicRow& one) { return one.parameters[0].bytes <= tile.slot_bytes; };
  if (context.chance(Feature::kCacheHints, 35)) {
    const IntrinsicRow& prefetch = pick_row(context, Role::kPrefetch, fits);
    add_for_effect(context, prefetch, {place()});
  }
  absorb_all(context, add_intrinsic(context, row, {place()}));
}

template <Feature kFeature>
void store_output_tile(Context& context) {
  const IntrinsicRow& row =
      pick_row(context, Role::kStore,
               with_feature(kFeature, [](const IntrinsicRow& one) { return can_use(one, Space::kGlobal); }));
  const Tile tile = output_tile(context, context.block_size(), slot_bytes_for(row));
  add_for_effect(context, row, {slot_of(context, tile, builtin(Builtin::kBlock), permuted_thread(context))});
}

// Memory starts at zero, and two numbers from each of at most 32 threads are exact even in bfloat16.
void update_wide_cells(Context& context) {
  const bool is_shared = context.has(Feature::kShared) && has_room_for_tiles(context) && context.rng.percent(50);
  const IntrinsicRow& row = pick_row(context, Role::kRawAtomic, [&](const IntrinsicRow& one) {
    return can_use(one, is_shared ? Space::kShared : Space::kGlobal);
  });
  const Parameter& memory = row.parameters[0];
  const bool bears_any_number = row.commutes && row.parameters[1].set_bits == 0;
  const bool is_contended = bears_any_number || (row.commutes && row.results.size() <= 1 &&
                                                 context.frame.repeats == 1 && context.rng.percent(50));
  const Scalar type = memory.is_typed ? memory.value.type : memory.bytes == 2 ? kU16 : kU32;
  const uint32_t size = context.block_size();
  const Tile tile =
      is_shared ? shared_tile(context, 1, size, memory.bytes, type) : output_tile(context, size, memory.bytes, type);
  const Expr stage = is_shared ? word(0) : builtin(Builtin::kBlock);
  const Expr thread = builtin(Builtin::kThread);
  if (is_shared) {
    wait_for_earlier_readers(context);
    for (uint32_t part = 0; part < tile.slot_elements(); ++part)
      context.assign(slot_of(context, tile, stage, thread, part), constant(type, 0));
    add_barrier(context);
  }
  // The compiler merges a warp's atomics where their address is uniform.
  const Expr slot = bears_any_number && context.rng.percent(75) ? word(0)
                    : is_contended ? compute("shr", {permuted_thread(context), word(context.rng.between(1, 5))})
                                   : permuted_thread(context);
  for (int count = context.frame.repeats > 32 ? 1 : 2; count > 0; --count) {
    std::vector<Expr> operands = {slot_of(context, tile, stage, slot)};
    if (bears_any_number && context.rng.percent(40)) operands.push_back(uniform_expression(context, type, 1));
    // A comparison with zero succeeds at first.
    const bool compares = !row.commutes && row.parameters.size() > 1 + row.results.size();
    while (compares && count == 2 && operands.size() <= row.results.size())
      operands.push_back(constant(row.results[0], 0));
    add_maybe_under_condition(context, [&] {
      is_contended ? add_for_effect(context, row, operands)
                   : absorb_all(context, add_intrinsic(context, row, operands));
    });
  }
  if (!is_shared) return;
  add_barrier(context);
  read_slot(context, tile, stage, thread);
}

constexpr auto kAccessRules = std::to_array<Rule>({
    {"new view", Feature::kMemoryViews, 10, 4, can_view_new_bytes<Feature::kMemoryViews>,
     view_new_bytes<Feature::kMemoryViews>},
    {"view", Feature::kMemoryViews, 30, 1, can_view_again<Feature::kMemoryViews>, view_again<Feature::kMemoryViews>},
    {"wide load", Feature::kMemoryViews, 5, 2, in_kernel, load_input<Feature::kMemoryViews>},
    {"wide store", Feature::kMemoryViews, 3, 1, in_kernel, store_output_tile<Feature::kMemoryViews>},
    {"new cached view", Feature::kCacheHints, 4, 3, can_view_new_bytes<Feature::kCacheHints>,
     view_new_bytes<Feature::kCacheHints>},
    {"cached view", Feature::kCacheHints, 12, 1, can_view_again<Feature::kCacheHints>,
     view_again<Feature::kCacheHints>},
    {"cached load", Feature::kCacheHints, 12, 2, in_kernel, load_input<Feature::kCacheHints>},
    {"cached store", Feature::kCacheHints, 5, 1, in_kernel, store_output_tile<Feature::kCacheHints>},
    {"new ordered view", Feature::kMemoryOrders, 3, 3, can_view_new_bytes<Feature::kMemoryOrders>,
     view_new_bytes<Feature::kMemoryOrders>},
    {"ordered view", Feature::kMemoryOrders, 10, 1, can_view_again<Feature::kMemoryOrders>,
     view_again<Feature::kMemoryOrders>},
    {"wide atomic", Feature::kWideAtomics, 14, 3, in_kernel, update_wide_cells},
});

}  // namespace

std::span<const Rule> access_rules() { return kAccessRules; }

}  // namespace warpdiff::gen
