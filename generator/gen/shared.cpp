#include "generator/gen/shared.h"

#include <algorithm>
#include <bit>

#include "generator/gen/aggregates.h"
#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/intrinsics.h"
#include "generator/gen/objects.h"
#include "generator/gen/rules.h"

namespace warpdiff::gen {
namespace {

using enum Scalar;

constexpr Spaces kShared = only(Space::kShared);
constexpr uint32_t kRowLength = 8;

Object& publish(Context& context, Object shared) {
  add_barrier(context);
  return context.introduce(std::move(shared));
}

Object& fill_and_publish(Context& context, Object array, Expr value) {
  wait_for_earlier_readers(context);
  context.assign(own_element(context, array), std::move(value));
  return publish(context, std::move(array));
}

// A neighbour's element, or any.
Expr read_across(Context& context, Object& array) {
  if (context.rng.percent(50) || !array.place.type.record.empty()) return read(context, array);
  array.unread = false;
  return own_element(context, array);
}

void exchange(Context& context) {
  Object& array = publish_array(context, any_type(context));
  absorb(context, read_across(context, array));
}

void exchange_dynamically(Context& context) {
  const Scalar type = any_type(context);
  Object array = declare_shared(context, array_of({type}, context.block_size()), Storage::kDynamicShared);
  fill_and_publish(context, std::move(array), expression(context, type));
}

void exchange_records(Context& context) {
  const Type type = record_in_scope(context);
  Object array = declare_block_array(context, type);
  fill_and_publish(context, std::move(array), find_place(context, {.type = type}).place);
}

void add_in_one_thread(Context& context, const std::function<void()>& fill) {
  wait_for_earlier_readers(context);
  add_under(context, is_one_thread(context), fill);
}

void broadcast_record(Context& context) {
  Object shared = declare_shared(context, record_in_scope(context));
  add_in_one_thread(context,
                    [&] { context.assign(shared.place, find_place(context, {.type = shared.place.type}).place); });
  publish(context, std::move(shared));
}

const Want kCommonPlace = {.addressable = true, .common = true};

// One pointer for the block, or one from each thread.
void share_pointer(Context& context) {
  const Want want = any_pointee(context, kCommonPlace);
  const bool from_each = !context.chance(Feature::kBranches, 70);
  Object pointer = find_pointer(context, want);
  Object shared =
      declare_shared(context, from_each ? array_of(pointer.place.type, context.block_size()) : pointer.place.type);
  shared.reach = pointer.reach;
  shared.spaces = pointer.spaces;
  shared.lasting = pointer.lasting;
  if (from_each) {
    fill_and_publish(context, std::move(shared), std::move(pointer.place));
  } else {
    add_in_one_thread(context, [&] { context.assign(shared.place, pointer.place); });
    publish(context, std::move(shared));
  }
}

void fill_in_strides(Context& context) {
  const Scalar type = any_type(context);
  const uint32_t extent = context.rng.pick({8U, 100U, 256U, context.block_size() + 1});
  Object array = declare_shared(context, array_of({type}, extent));
  wait_for_earlier_readers(context);
  add_strided_loop(context, extent, Loop::Form::kFor, [&](const Expr& counter) {
    context.assign(element(array.place, counter), mixed(context, expression(context, type), counter));
  });
  publish(context, std::move(array));
}

void ping_pong(Context& context) {
  const Scalar type = any_type(context);
  Object& ping = publish_array(context, type);
  Object pong = declare_block_array(context, {type});
  const auto pass_on = [&](Object& from, const Object& to) {
    Expr value = read_across(context, from);
    value = mixed(context, std::move(value), expression(context, type));
    context.assign(own_element(context, to), std::move(value));
  };
  add_uniform_loop(context, [&] {
    pass_on(ping, pong);
    Object& published = publish(context, pong);
    add_write_phase(context, ping, [&] { pass_on(published, ping); });
  });
}

bool is_rewritable(const Context& context, const Object& object) {
  const Type& type = object.place.type;
  if (object.hidden || object.spaces != kShared || !type.is_array() || type.pointer != Pointer::kNone) return false;
  return object.extent * (type.extents.size() == 1 ? 1 : kRowLength) == context.block_size();
}

bool can_rewrite(const Context& context) {
  return in_whole_block(context) && std::ranges::any_of(context.frame.objects, [&](const Object& object) {
           return is_rewritable(context, object);
         });
}

// Each thread owns one element for a while, and may or may not write it.
void rewrite_array(Context& context, Object& array) {
  add_barrier(context);
  add_write_phase(context, array, [&] {
    const Object& own = context.introduce({.place = own_element(context, array),
                                           .spaces = kShared,
                                           .writable = true,
                                           .addressable = array.addressable,
                                           .observed = true});
    add_maybe_under_condition(context, [&] {
      const Expr place = place_in(context, own, {});
      context.assign(place, mixed(context, place, expression(context, place.type.scalar)));
    });
    if (context.rng.percent(50)) add_statements(context, (inner_size(context) + 1) / 2);
  });
}

void rewrite(Context& context) {
  std::vector<Object*> arrays;
  for (Object& object : context.frame.objects) {
    if (is_rewritable(context, object)) arrays.push_back(&object);
  }
  rewrite_array(context, *context.rng.pick(arrays));
}

// A cluster of one block maps its own shared memory. The mapped pointer goes nowhere else.
void read_through_cluster(Context& context) {
  const Scalar type = any_type(context);
  Object array = declare_shared(context, array_of({type}, context.block_size()));
  Object& published = fill_and_publish(context, std::move(array), expression(context, type));
  const Expr pointer = address_of(read_across(context, published), Pointer::kConst);
  const SpaceOp& row = *std::ranges::find(kSpaceOps, Feature::kClusters, &SpaceOp::feature);
  const Expr mapped = {
      .kind = Expr::Kind::kSpace, .type = pointer.type, .name = std::string(row.name), .operands = {pointer}};
  absorb(context, element(mapped, 0));
}

bool can_branch_in_block(const Context& context) { return in_whole_block(context) && context.has(Feature::kBranches); }
bool can_loop_in_block(const Context& context) { return in_whole_block(context) && can_loop(context); }

constexpr auto kSharedRules = std::to_array<Rule>({
    {"exchange", Feature::kShared, 10, 3, in_whole_block, exchange},
    {"broadcast", Feature::kShared, 7, 3, can_branch_in_block,
     [](Context& context) { publish_small(context, any_type(context)); }},
    {"rewrite", Feature::kShared, 16, 4, can_rewrite, rewrite},
    {"ping-pong", Feature::kShared, 5, 7, can_loop_in_block, ping_pong},
    {"strided fill", Feature::kShared, 4, 3, can_loop_in_block, fill_in_strides},
    {"exchange records", Feature::kShared, 8, 2,
     [](const Context& context) { return in_whole_block(context) && has_record_in_scope(context); }, exchange_records},
    {"broadcast record", Feature::kShared, 6, 3,
     [](const Context& context) { return can_branch_in_block(context) && has_record_in_scope(context); },
     broadcast_record},
    {"shared pointer", Feature::kShared, 10, 3,
     [](const Context& context) {
       return in_whole_block(context) && context.has(Feature::kPointers) && can_find(context, kCommonPlace);
     },
     share_pointer},
    {"dynamic shared", Feature::kDynamicShared, 20, 2, can_size_at_launch, exchange_dynamically},
    {"cluster", Feature::kClusters, 10, 3, in_whole_block, read_through_cluster},
});

}  // namespace

void wait_for_earlier_readers(Context& context) {
  if (may_run_again(context)) add_barrier(context);
}

Expr permuted_thread(Context& context) {
  Rng& rng = context.rng;
  const uint32_t size = context.block_size();
  Expr thread = builtin(Builtin::kThread);
  const uint32_t draw = rng.below(100);
  if (draw < 40) return thread;
  if (draw < 52) return compute("sub", {word(size - 1), thread});
  if (draw < 64 && size % 2 == 0) return compute("xor", {thread, word(1 + rng.below((size & -size) - 1))});
  if (draw < 78 && size % 8 == 0) {
    // A swizzle, as against bank conflicts.
    return compute(
        "xor",
        {thread, compute("and", {compute("shr", {thread, word(rng.between(3, 4))}), word(rng.pick({1, 3, 7}))})});
  }
  if (std::has_single_bit(size)) {
    const Expr spread = compute("mul", {thread, word(rng.pick({1, 3, 5, 17}))});
    return compute("and", {compute("add", {spread, builtin(Builtin::kBlock)}), word(size - 1)});
  }
  const uint32_t shift = 1 + rng.below(size - 1);
  return select(compute("lt", {thread, word(shift)}), compute("add", {thread, word(size - shift)}),
                compute("sub", {thread, word(shift)}));
}

bool can_size_at_launch(const Context& context) {
  return in_whole_block(context) &&
         std::ranges::count(context.program.globals, Storage::kDynamicShared, &Variable::storage) == 0;
}

Expr own_element(Context& context, const Object& array) {
  Expr index = permuted_thread(context);
  if (array.place.type.extents.size() == 1) return element(array.place, std::move(index));
  return element(element(array.place, compute("shr", {index, word(std::countr_zero(kRowLength))})),
                 compute("and", {index, word(kRowLength - 1)}));
}

Object declare_shared(Context& context, Type type, Storage storage, bool is_volatile) {
  const uint32_t extent = type.is_array() ? type.extents[0] : 0;
  return {
      .place = context.declare_global('s', {.type = std::move(type), .storage = storage, .is_volatile = is_volatile}),
      .extent = extent,
      .spaces = kShared,
      .addressable = !is_volatile,
      .uniform = true,
      .common = !is_volatile,
      .unread = true};
}

Object declare_block_array(Context& context, const Type& element) {
  const uint32_t size = context.block_size();
  const bool is_square = size % kRowLength == 0 && context.chance(Feature::kArrays, 40);
  const bool is_volatile = element.is_scalar() && context.chance(Feature::kVolatile, 30);
  Type type = is_square ? array_of(array_of(element, kRowLength), size / kRowLength) : array_of(element, size);
  return declare_shared(context, std::move(type), Storage::kShared, is_volatile);
}

Expr is_one_thread(Context& context) {
  const uint32_t thread = context.rng.percent(70) ? 0 : context.rng.below(context.block_size());
  return compute("eq", {builtin(Builtin::kThread), word(thread)});
}

Object& publish_array(Context& context, Scalar type) {
  Object array = declare_block_array(context, {type});
  return fill_and_publish(context, std::move(array), expression(context, type));
}

Object& publish_small(Context& context, Scalar type) {
  const bool is_volatile = context.chance(Feature::kVolatile, 20);
  if (context.rng.percent(60)) {
    Object scalar = declare_shared(context, {type}, Storage::kShared, is_volatile);
    add_in_one_thread(context, [&] { context.assign(scalar.place, expression(context, type)); });
    return publish(context, std::move(scalar));
  }
  const uint32_t extent = context.rng.pick({2, 4, 7, 16});
  Object array = declare_shared(context, array_of({type}, extent), Storage::kShared, is_volatile);
  const Expr thread = builtin(Builtin::kThread);
  wait_for_earlier_readers(context);
  add_under(context, compute("lt", {thread, word(extent)}),
            [&] { context.assign(element(array.place, thread), expression(context, type)); });
  return publish(context, std::move(array));
}

void add_write_phase(Context& context, Object& shared, const std::function<void()>& fill) {
  std::vector<Object*> hidden;
  for (Object& object : context.frame.objects) {
    // A parameter cannot lead to it: a function's shared memory is its own.
    const bool may_lead_to_it =
        object.place.type.pointer != Pointer::kNone && (object.spaces & kShared) != 0 && !object.lasting;
    if (!object.hidden && (&object == &shared || may_lead_to_it)) hidden.push_back(&object);
  }
  for (Object* object : hidden) object->hidden = true;
  splice(context, nested(context, context.frame.convergence.within_warps(), fill));
  for (Object* object : hidden) object->hidden = false;
  add_barrier(context);
  shared.unread = true;
}

void add_return_before_barrier(Context& context) {
  Object& array = publish_array(context, word_type(context));
  context.program.returns_before_barriers = true;
  context.frame.convergence = {};
  add_return(context, condition(context), {});
  rewrite_array(context, array);
}

std::span<const Rule> shared_rules() { return kSharedRules; }

}  // namespace warpdiff::gen
