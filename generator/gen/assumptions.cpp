// Facts that are true, and that the compiler could not have worked out.
#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/intrinsics.h"
#include "generator/gen/objects.h"
#include "generator/gen/rules.h"

namespace warpdiff::gen {
namespace {

using enum Scalar;

// Equal to the constant, by way of the block's size.
Expr disguised(const Context& context, const Expr& fixed) {
  const Expr zero = compute("sub", {builtin(Builtin::kBlockSize), word(context.block_size())});
  return compute("add", {fixed, convert(zero, fixed.type.scalar)});
}

// The variable is not introduced until then, so nothing can change it before the assumption.
void assume_of_value(Context& context) {
  Rng& rng = context.rng;
  const Scalar type = integer_type(context);
  const Expr bound = any_constant(context, type);
  const Expr limit = rng.percent(75) ? bound : leaf(context, type);
  const std::string_view family = rng.pick({"min", "min", "max", "max", "and", "and", "or"});
  const Expr place = context.declare_local('v', {type});
  context.assign(place, compute(family, {expression(context, type, rng.between(0, 1)), disguised(context, limit)}));
  const Expr fact = family == "min"   ? compute("le", {place, limit})
                    : family == "max" ? compute("ge", {place, limit})
                                      : compute("eq", {compute(family, {place, limit}), place});
  const Expr known_bits = family == "and"
                              ? compute("eq", {compute("and", {place, compute("not", {limit})}), constant(type, 0)})
                              : compute("eq", {compute("and", {place, limit}), limit});
  add_for_effect(context, "@assume", {(family == "and" || family == "or") && rng.percent(80) ? known_bits : fact});
  context.last_read = {};
  context.introduce({.place = place, .writable = true, .unread = true});
  add_statements(context, 1);
}

// The fact holds in one arm only, and the compiler cannot tell that the branch tests it.
void assume_in_branch(Context& context) {
  Rng& rng = context.rng;
  const Scalar type = integer_type(context);
  const Expr place = context.declare_local('v', {type});
  context.assign(place, expression(context, type, rng.between(0, 1)));
  const std::string_view family = rng.pick({"", "", "and", "or", "xor", "add", "shl", "shr"});
  const bool shifts = family.starts_with("sh");
  const Expr other = shifts ? word(rng.below(bits_of(type))) : any_constant(context, type);
  const Expr tested = family.empty() ? place : compute(family, {place, other});
  const Expr limit = rng.percent(25)   ? constant(type, 0)
                     : rng.percent(70) ? any_constant(context, type)
                                       : leaf(context, type);
  const std::string_view relation = rng.pick({"eq", "eq", "ne", "lt", "le", "gt", "ge"});
  context.last_read = {};
  context.introduce({.place = place, .addressable = false});
  add_under(context, compute(relation, {tested, disguised(context, limit)}), [&] {
    add_for_effect(context, "@assume", {compute(relation, {tested, limit})});
    if (rng.percent(75)) absorb(context, mixed(context, place, expression(context, type)));
  });
  absorb(context, mixed(context, place, expression(context, type)));
}

void assume_of_launch(Context& context) {
  using enum Builtin;
  const Expr size = word(context.block_size());
  const std::array facts = {compute("lt", {builtin(kThread), size}), compute("eq", {builtin(kBlockSize), size}),
                            compute("lt", {builtin(kBlock), builtin(kBlocks)}), compute("not", {never_true(context)})};
  add_for_effect(context, "@assume", {context.rng.pick(facts)});
}

// A child's block may have another size.
bool can_assume(const Context& context) { return !context.frame.is_pure && !context.in_child; }

constexpr auto kAssumptionRules = std::to_array<Rule>({
    {"assume of a value", Feature::kAssumptions, 14, 3, can_assume, assume_of_value},
    {"assume in a branch", Feature::kAssumptions, 14, 4,
     [](const Context& context) { return can_assume(context) && context.has(Feature::kBranches); }, assume_in_branch},
    {"assume of the launch", Feature::kAssumptions, 3, 1, can_assume, assume_of_launch},
});

}  // namespace

std::span<const Rule> assumption_rules() { return kAssumptionRules; }

}  // namespace warpdiff::gen
