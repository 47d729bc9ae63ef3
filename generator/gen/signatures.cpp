#include "generator/gen/signatures.h"

#include <algorithm>

#include "generator/gen/expressions.h"
#include "generator/gen/objects.h"

namespace warpdiff::gen {
namespace {

Object& add_parameter(Context& context, Callee& callee, Variable declared, Object facts) {
  facts.place = add_private_parameter(context, callee, std::move(declared));
  facts.unread = true;
  // CUDA does not say which space a parameter's address lies in.
  if (!facts.lasting && context.has(Feature::kAddressSpaces)) facts.addressable = false;
  return callee.parameters.emplace_back(std::move(facts));
}

void add_indirect(Context& context, Callee& callee) {
  Rng& rng = context.rng;
  Want want = {.writable = !callee.is_pure && rng.percent(60), .addressable = true};
  want.common = !want.writable && rng.percent(50) && can_find(context, {.addressable = true, .common = true});
  if (!can_find(context, want)) return;
  want = any_pointee(context, want);
  Object facts = {
      .spaces = kAnySpace, .writable = want.writable, .common = want.common, .lasting = true, .observed = true};
  Variable declared = {.type = *want.type};
  if (want.reach == 1 && rng.percent(60)) {
    declared.storage = Storage::kReference;
    declared.is_const = !want.writable;
  } else {
    declared.type.pointer = want.writable ? Pointer::kMutable : Pointer::kConst;
    facts.reach = want.reach;
  }
  add_parameter(context, callee, std::move(declared), std::move(facts));
}

void add_record(Context& context, Callee& callee) {
  const Type type = {.record = context.rng.pick(context.program.records).name};
  const bool has_scalars = offers(context, {.place = {.type = type}}, {});
  if (has_scalars && can_find(context, {.type = type}))
    add_parameter(context, callee, {.type = type}, {.writable = true});
}

void draw_parameters(Context& context, Callee& callee) {
  Rng& rng = context.rng;
  const Scalar first = rng.percent(60) ? word_type(context) : any_type(context);
  add_scalar_parameter(context, callee, first == Scalar::kBool ? Scalar::kU32 : first);
  for (int count = rng.between(1, 3); count > 0; --count) {
    if (context.chance(Feature::kPointers, 60)) {
      add_indirect(context, callee);
    } else if (!context.program.records.empty() && rng.percent(60)) {
      add_record(context, callee);
    } else if (callee.needs_whole_block && rng.percent(50)) {
      add_parameter(context, callee, {.type = {integer_type(context)}}, {.uniform = true});
    } else {
      add_scalar_parameter(context, callee, any_type(context));
    }
  }
}

bool writes_outward(const Object& parameter) { return parameter.writable && parameter.lasting; }

void draw_result(Context& context, Callee& callee) {
  Rng& rng = context.rng;
  const bool has_other_outlet = std::ranges::any_of(callee.parameters, writes_outward);
  for (const Object& parameter : callee.parameters) {
    const Type& type = parameter.place.type;
    const bool is_own_record = type.is_record() && !parameter.lasting;
    const bool is_first_of_type = &parameter == &*std::ranges::find(callee.parameters, type, [](const Object& other) {
      return other.place.type;
    });
    if ((is_own_record && is_first_of_type && rng.percent(50)) ||
        (type.is_pointer() && rng.percent(has_other_outlet ? 40 : 12))) {
      callee.heading.result = type;
      callee.result = parameter;
      return;
    }
  }
  if (has_other_outlet && rng.percent(40)) return;
  const Scalar type = rng.percent(50) ? callee.parameters[0].place.type.scalar : any_type(context);
  callee.heading.result = Type{type};
}

Expr argument_for(Context& context, const Variable& declared, const Object& parameter) {
  if (declared.storage == Storage::kReference) return find_place(context, want_for(parameter)).place;
  if (declared.type.is_pointer()) return find_pointer(context, want_for(parameter)).place;
  if (declared.type.is_record()) return find_place(context, {.type = declared.type}).place;
  const Scalar type = declared.type.scalar;
  if (parameter.bound > 0) return compute("and", {leaf(context, type), constant(type, parameter.bound - 1)});
  if (context.rng.percent(10)) return any_constant(context, type);
  const Temporarily uniform(context.uniform_only, parameter.uniform);
  return expression(context, type, context.rng.percent(35) ? 1 : 0);
}

}  // namespace

Expr add_private_parameter(Context& context, Callee& callee, Variable declared) {
  declared.name = context.new_name(declared.type.is_pointer() ? 'p' : 'a');
  return variable(callee.heading.parameters.emplace_back(std::move(declared)));
}

void add_scalar_parameter(Context& context, Callee& callee, Scalar type) {
  add_parameter(context, callee, {.type = {type}}, {.writable = true});
}

Callee draw_signature(Context& context) {
  const Frame& caller = context.frame;
  const bool has_collectives = context.has(Feature::kShared) || context.has(Feature::kWarp);
  Callee callee;
  callee.needs_whole_block = caller.convergence.whole_block && has_collectives && context.rng.percent(65);
  callee.is_pure = caller.is_pure || (!callee.needs_whole_block && context.rng.percent(45));
  draw_parameters(context, callee);
  draw_result(context, callee);
  if (!callee.is_pure && !caller.accumulators.empty() && context.chance(Feature::kPointers, 70)) {
    callee.accumulator = context.rng.pick(caller.accumulators);
    const Type pointer = {.scalar = callee.accumulator->place.type.scalar, .pointer = Pointer::kMutable};
    callee.heading.parameters.push_back({.name = context.new_name('p'), .type = pointer});
  }
  return callee;
}

Callee recursive_signature(Context& context, int levels) {
  Callee callee = {.is_pure = context.rng.percent(50), .repeats = levels};
  draw_parameters(context, callee);
  add_parameter(context, callee, {.type = {Scalar::kI32}},
                {.bound = static_cast<uint32_t>(levels), .addressable = false});
  callee.heading.result = callee.parameters[0].place.type;
  return callee;
}

bool has_arguments_for(const Context& context, const Callee& callee) {
  return std::ranges::all_of(callee.parameters, [&](const Object& parameter) {
    if (parameter.lasting) return can_find(context, want_for(parameter));
    return parameter.place.type.is_scalar() || can_find(context, {.type = parameter.place.type});
  });
}

std::vector<Expr> arguments_for(Context& context, const Callee& callee) {
  std::vector<Expr> arguments;
  arguments.reserve(callee.heading.parameters.size());
  for (size_t index = 0; index < callee.parameters.size(); ++index) {
    arguments.push_back(argument_for(context, callee.heading.parameters[index], callee.parameters[index]));
  }
  if (const std::optional<Accumulator>& accumulator = callee.accumulator) {
    const bool is_scalar = accumulator->place.type.is_scalar();
    arguments.push_back(address_of(is_scalar ? accumulator->place : element(accumulator->place, accumulator->first),
                                   Pointer::kMutable));
  }
  return arguments;
}

}  // namespace warpdiff::gen
