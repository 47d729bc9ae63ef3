#include <algorithm>

#include "generator/gen/expressions.h"
#include "generator/gen/objects.h"
#include "generator/gen/rules.h"

namespace warpdiff::gen {
namespace {

const Want kWritablePart = {.writable = true, .in_aggregate = true};

void assign_variable(Context& context) {
  Object& target = pick_variable(context);
  Expr value = expression(context, target.place.type.scalar);
  target.unread |= context.rng.percent(context.swarm.mixing_percent);
  store(context, target, std::move(value));
}

void assign_idiom(Context& context) {
  Object& target = pick_variable(context);
  const Scalar type = target.place.type.scalar;
  store(context, target, idiom(context, type == Scalar::kBool ? Scalar::kU32 : type, 1));
}

bool is_nested(const Context& context) { return context.frame.depth > 0; }

// Under control flow these become bare phi nodes, and a constant makes a value that only looks uniform.
void copy_variable(Context& context) {
  Object& target = pick_variable(context);
  const Scalar type = target.place.type.scalar;
  if (context.rng.percent(75)) return store(context, target, leaf(context, type));
  store(context, target, context.rng.percent(50) ? any_constant(context, type) : uniform_expression(context, type, 0));
}

void assign_test(Context& context) {
  Expr test = condition(context);
  store(context, pick_variable(context), std::move(test));
}

bool has_few_variables(const Context& context) { return context.frame.function.locals.size() < 8; }

void define_variable(Context& context) { new_variable(context, expression(context, any_type(context))); }

// Fresh inputs replace the variety that a chain of operations loses.
void mix_in_input(Context& context) {
  Object& target = pick_variable(context);
  const Scalar type = target.place.type.scalar;
  store(context, target, new_input(context.program, type == Scalar::kBool ? Scalar::kU32 : type, context.fill_seed));
}

void store_output(Context& context) {
  Expr value = expression(context, any_type(context));
  context.append(store_to_new_output(context.program, std::move(value)));
}

void assign_part(Context& context) {
  const Expr place = find_place(context, kWritablePart).place;
  Expr value = expression(context, place.type.scalar);
  context.assign(place, context.rng.percent(50) ? mixed(context, place, std::move(value)) : std::move(value));
}

void assign_uniform(Context& context) {
  for (Object& object : context.frame.objects) {
    if (!object.uniform || !object.writable || context.rng.percent(30)) continue;
    return store(context, object, uniform_expression(context, object.place.type.scalar, 1));
  }
  const Scalar type = integer_type(context);
  new_variable(context, uniform_expression(context, type, context.swarm.expression_depth)).uniform = true;
}

void define_volatile(Context& context) {
  const Expr place = context.declare_local('v', {any_type(context)}, true);
  context.assign(place, expression(context, place.type.scalar));
  context.introduce({.place = place, .writable = true, .addressable = false, .unread = true});
}

// Many values that stay live across the statements in between.
void press_registers(Context& context) {
  const Scalar type = context.chance(Feature::kInt64, 70) ? Scalar::kU64 : Scalar::kU32;
  std::vector<Expr> held(context.rng.between(8, 20));
  for (Expr& place : held) {
    place = context.declare_local('r', {type});
    context.assign(place, mixed(context, new_input(context.program, type, context.fill_seed), leaf(context, type)));
  }
  add_statements(context, 4);
  // Starting from a late value keeps the compiler from folding them as they are loaded.
  Expr digest = leaf(context, type);
  for (const Expr& place : held) digest = compute("xor", {compute("mul", {digest, constant(type, 33)}), place});
  absorb(context, std::move(digest));
}

bool can_press_registers(const Context& context) {
  return context.frame.is_kernel && context.frame.depth == 0 && !context.name_counts.contains('r');
}

const auto kAssignmentRules = std::to_array<Rule>({
    {"assign", Feature::kCore, 50, 1, always, assign_variable},
    {"copy", Feature::kCore, 18, 1, is_nested, copy_variable},
    {"test", Feature::kCore, 4, 1, always, assign_test},
    {"define", Feature::kCore, 6, 2, has_few_variables, define_variable},
    {"input", Feature::kCore, 4, 1, in_kernel, mix_in_input},
    {"output", Feature::kCore, 12, 1, in_kernel, store_output},
    {"part", Feature::kCore, 35, 1, [](const Context& context) { return can_find(context, kWritablePart); },
     assign_part},
    {"uniform", Feature::kCore, 5, 1, in_whole_block, assign_uniform},
    {"idiom", Feature::kIdioms, 10, 1, always, assign_idiom},
    {"volatile", Feature::kVolatile, 4, 2, always, define_volatile},
    {"pressure", Feature::kRegisters, 12, 6, can_press_registers, press_registers},
});

}  // namespace

std::span<const Rule> assignment_rules() { return kAssignmentRules; }

}  // namespace warpdiff::gen
