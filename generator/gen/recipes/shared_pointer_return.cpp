// A pointer to a global struct passes through two __shared__ variables on its way to atomics.
#include <algorithm>

#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/functions.h"
#include "generator/gen/intrinsics.h"
#include "generator/gen/objects.h"
#include "generator/gen/recipes/parts.h"
#include "generator/gen/recipes/recipes.h"
#include "generator/gen/rules.h"
#include "generator/gen/shared.h"
#include "generator/gen/signatures.h"

namespace warpdiff::gen {
namespace {

using enum Scalar;

constexpr uint32_t kMostScanned = 16;

// The struct that the block works on.
struct Trace {
  Type type;
  Field samples;
  Field gain;
  Field highest;
  Field lowest;

  [[nodiscard]] uint32_t length() const { return samples.type.extents[0]; }
  [[nodiscard]] Type pointer(Pointer kind = Pointer::kMutable) const {
    return {.record = type.record, .pointer = kind};
  }
};

Scalar extreme_type(Context& context) {
  return context.chance(Feature::kInt64, 40) ? context.rng.pick({kI64, kU64}) : word_type(context);
}

Trace declare_trace(Context& context) {
  const Type real = {real_type(context)};
  const uint32_t length = context.rng.pick({2, 3, 4, 5, 8, 8, 12, 16, 37});
  std::vector<Type> members = {array_of(real, length), real, {extreme_type(context)}, {extreme_type(context)}};
  for (int count = context.rng.between(0, 2); count > 0; --count) members.push_back({any_type(context)});
  const auto [type, fields] = declare_struct(context, members);
  return {type, fields[0], fields[1], fields[2], fields[3]};
}

Expr member_at(const Expr& pointer, const Field& field) { return member(element(pointer, 0), field); }

// A struct in global memory that no other block uses.
Expr own_slot(Context& context, const Trace& trace) {
  const uint32_t slots = context.rng.pick({1, 1, 2, 3});
  const Expr all = context.declare_global(
      'd', {.type = array_of(trace.type, slots * context.program.shape.blocks), .storage = Storage::kDevice});
  const Expr block = builtin(Builtin::kBlock);
  if (slots == 1) return element(all, block);
  const Expr slot = wrapped_below(context, leaf(context, kU32), slots);
  return element(all, compute("add", {compute("mul", {block, word(slots)}), slot}));
}

void copy_samples(Context& context, const Trace& trace, const Expr& source, const Expr& target) {
  add_strided_loop(context, trace.length(), guarded_loop_form(context), [&](const Expr& counter) {
    const Expr mirrored = compute("sub", {constant(kI32, trace.length() - 1), counter});
    Expr sample = element(member(source, trace.samples), context.rng.percent(50) ? counter : mirrored);
    if (context.rng.percent(35)) sample = mixed(context, std::move(sample), leaf(context, trace.gain.type.scalar));
    context.assign(element(member_at(target, trace.samples), counter), std::move(sample));
  });
}

// Calls a function that fills the block's struct and returns its address.
Expr call_claim(Context& context, const Trace& trace) {
  const Expr sources = context.declare_global('b', {.type = array_of(trace.type, context.program.shape.blocks),
                                                    .storage = Storage::kBuffer,
                                                    .is_const = true,
                                                    .is_restrict = context.chance(Feature::kRestrict, 50),
                                                    .fill = {.seed = context.rng.next()}});
  const bool by_reference = context.rng.percent(35);
  Callee callee = {.heading = {.result = trace.pointer()}, .needs_whole_block = true};
  add_scalar_parameter(context, callee, word_type(context));
  std::vector<Expr> arguments = arguments_for(context, callee);
  const Expr given = element(sources, builtin(Builtin::kBlock));
  arguments.push_back(by_reference ? given : address_of(given, Pointer::kConst));
  const Expr parameter = add_private_parameter(
      context, callee,
      by_reference ? Variable{.type = trace.type, .storage = Storage::kReference, .is_const = true}
                   : Variable{.type = trace.pointer(Pointer::kConst)});
  const Expr source = by_reference ? parameter : element(parameter, 0);

  define_function(context, callee, [&] {
    const Expr claimed = declare_shared(context, trace.pointer()).place;
    maybe_add_filler(context, 15);
    add_under(context, is_one_thread(context), [&] {
      context.assign(claimed, address_of(own_slot(context, trace), Pointer::kMutable));
      context.assign(element(claimed, 0), source);
      for (const Field& field : {trace.highest, trace.lowest, trace.gain}) {
        if (context.rng.percent(30))
          context.assign(member_at(claimed, field), expression(context, field.type.scalar, 1));
      }
    });
    add_barrier(context);
    copy_samples(context, trace, source, claimed);
    add_barrier(context);
    context.append({Return{claimed}});
  });
  return call(callee.heading, std::move(arguments));
}

Expr weighed_sample(Context& context, const Trace& trace, const Expr& pointer, const Expr& counter) {
  const Scalar real = trace.gain.type.scalar;
  Expr sample = element(member_at(pointer, trace.samples), counter);
  Expr gain = member_at(pointer, trace.gain);
  Expr other = expression(context, real, context.rng.between(0, 1));
  if (context.rng.percent(40)) std::swap(gain, other);
  const bool adds_first = context.rng.percent(30);
  const Expr inner = compute(adds_first ? "add_rn" : "mul_rn", {sample, gain});
  return compute(adds_first ? "mul_rn" : "add_rn", {inner, other});
}

// A product spreads the operands out, or the largest value of the type would always be among them.
void add_extreme(Context& context, std::string_view name, const Expr& place, const Expr& value, const Expr& counter) {
  Rng& rng = context.rng;
  const Scalar real = value.type.scalar;
  const Expr bar = rng.percent(50) ? real_constant(real, rng.pick({0.0, 1.0, -1.0, 0.5})) : leaf(context, real);
  add_under(context, either_way_round(context, rng.pick({"lt", "le", "gt", "ge"}), value, bar), [&] {
    const Scalar type = place.type.scalar;
    Expr operand = mixed(context, rng.percent(50) ? convert(value, type) : expression(context, type, 1), counter);
    if (rng.percent(70)) operand = compute("mul", {operand, constant(type, rng.next() | 1)});
    add_for_effect(context, intrinsic_named(std::string("@atomic_").append(name), place.type.scalar),
                   {place, std::move(operand)});
  });
}

void scan_samples(Context& context, const Trace& trace, const Expr& pointer) {
  const uint32_t most = std::min(trace.length(), kMostScanned);
  const Expr limit = most <= 4 && context.rng.percent(60)
                         ? constant(kI32, most)
                         : convert(wrapped_below(context, leaf(context, kU32), most + 1), kI32);
  // The count is taken once, because the body may change what it was read from.
  const Expr count = limit.kind == Expr::Kind::kConstant ? limit : context.declare_local('n', {kI32});
  if (count != limit) context.assign(count, limit);
  Loop loop = {.form = guarded_loop_form(context), .start = constant(kI32, 0), .limit = count};
  if (context.chance(Feature::kUnroll, 70)) loop.unroll = context.rng.between(1, 2);
  add_counted_loop(context, std::move(loop), most, [&](const Expr& counter) {
    const Expr value = new_variable(context, weighed_sample(context, trace, pointer, counter)).place;
    std::array extremes = {std::pair("max", trace.highest), std::pair("min", trace.lowest)};
    context.rng.shuffle(extremes);
    for (const auto& [name, field] : extremes) {
      maybe_add_filler(context, 12);
      add_extreme(context, name, member_at(pointer, field), value, counter);
    }
  });
}

// The function gets the pointer as an argument, or reads the shared variable itself.
void call_scan(Context& context, const Trace& trace, const Expr& current) {
  Callee callee;
  add_scalar_parameter(context, callee, word_type(context));
  add_scalar_parameter(context, callee, trace.gain.type.scalar);
  std::vector<Expr> arguments = arguments_for(context, callee);
  Expr pointer = current;
  if (context.rng.percent(70)) {
    pointer = add_private_parameter(context, callee, {.type = trace.pointer()});
    arguments.push_back(current);
  }
  if (context.rng.percent(50)) callee.heading.result = Type{word_type(context)};
  define_function(context, callee, [&] {
    scan_samples(context, trace, pointer);
    finish_function(context);
  });
  Expr scan = call(callee.heading, std::move(arguments));
  if (!callee.heading.result) return context.append({Evaluate{std::move(scan)}});
  new_variable(context, std::move(scan));
}

}  // namespace

void add_shared_pointer_return(Context& context) {
  const Trace trace = declare_trace(context);
  const Expr mine = context.declare_local('p', trace.pointer());
  context.assign(mine, call_claim(context, trace));
  maybe_add_filler(context, 20);
  const Expr current = declare_shared(context, trace.pointer()).place;
  add_under(context, is_one_thread(context), [&] { context.assign(current, mine); });
  add_barrier(context);
  call_scan(context, trace, current);
  add_barrier(context);

  // Nothing writes the struct from here on.
  for (const Field& field : {trace.highest, trace.lowest}) {
    add_output(context, member_at(context.rng.percent(70) ? current : mine, field));
  }
  context.introduce({.place = member_at(current, trace.samples),
                     .extent = trace.length(),
                     .spaces = only(Space::kGlobal),
                     .uniform = true,
                     .common = true,
                     .unread = true});
}

}  // namespace warpdiff::gen
