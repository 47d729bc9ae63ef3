// An inlined function folds to the negation of zero.
#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/functions.h"
#include "generator/gen/objects.h"
#include "generator/gen/recipes/parts.h"
#include "generator/gen/recipes/recipes.h"
#include "generator/gen/rules.h"
#include "generator/gen/signatures.h"

namespace warpdiff::gen {
namespace {

using enum Scalar;

// No four constants below have squares that add up to this.
constexpr double kBeyondAnySum = 300;

struct NegationPlan {
  Scalar real;
  uint32_t length;
  bool takes_any_values;  // The comparison is false whatever the array holds, and not just for small constants.
};

Expr small_constant(Context& context, Scalar real) {
  Rng& rng = context.rng;
  return real_constant(real, rng.percent(50) ? rng.pick({0.0, -0.0, 1.0, -1.0, 0.1}) : rng.between(-32, 32) / 4.0);
}

Expr plus_square(Context& context, const std::optional<Expr>& sum, const Expr& term) {
  const bool rounds = context.chance(Feature::kRounding, 40);
  if (sum && context.rng.percent(15)) return compute("fma", {term, term, *sum});
  Expr square = compute(rounds ? "mul_rn" : "mul", {term, term});
  return sum ? compute(rounds ? "add_rn" : "add", {*sum, square}) : square;
}

// In a loop, in a statement for each term, or in one expression.
Expr sum_of_squares(Context& context, const NegationPlan& plan, const Expr& array) {
  const Expr total = context.declare_local('v', {plan.real});
  if (context.chance(Feature::kLoops, 50)) {
    context.assign(total, real_constant(plan.real, 0));
    Loop loop = {.form = guarded_loop_form(context), .start = constant(kI32, 0), .limit = constant(kI32, plan.length)};
    if (context.chance(Feature::kUnroll, 60)) loop.unroll = 0;
    add_counted_loop(context, std::move(loop), plan.length, [&](const Expr& counter) {
      context.assign(total, plus_square(context, total, element(array, counter)));
    });
    return total;
  }
  const bool is_stepwise = context.rng.percent(25);
  std::optional<Expr> sum;
  for (uint32_t index = 0; index < plan.length; ++index) {
    sum = plus_square(context, sum, element(array, index));
    if (is_stepwise || index + 1 == plan.length) context.assign(total, *std::exchange(sum, total));
  }
  return total;
}

Expr impossible_comparison(Context& context, const NegationPlan& plan, Expr sum) {
  Rng& rng = context.rng;
  if (rng.percent(15)) sum = compute("sqrt", {sum});
  if (!plan.takes_any_values) {
    const Expr bound = real_constant(plan.real, kBeyondAnySum * rng.pick({1.0, 10.0, 1e6}));
    return either_way_round(context, rng.pick({"gt", "ge", "eq"}), std::move(sum), bound);
  }
  if (rng.percent(50)) return either_way_round(context, "lt", std::move(sum), real_constant(plan.real, 0));
  const Expr negative = real_constant(plan.real, rng.pick({-1.0, -0.5, -1e-6}));
  return either_way_round(context, rng.pick({"lt", "le", "eq"}), std::move(sum), negative);
}

// Zero, unless the test holds.
Expr pick_side(Context& context, Scalar real, Expr test) {
  Rng& rng = context.rng;
  const Expr other = real_constant(real, rng.pick({-1.0, -1.0, -1.0, -1.0, 1.0, -2.0, 0.5}));
  const Expr zero = real_constant(real, 0);
  const uint32_t draw = rng.below(100);
  if (draw < 20) return select(std::move(test), other, zero);
  if (draw < 35) return choose(std::move(test), other, zero);
  const Expr side = context.declare_local('v', {real});
  if (draw < 55) {
    context.assign(side, choose(std::move(test), other, zero));
  } else if (draw < 75) {
    context.assign(side, zero);
    add_under(context, std::move(test), [&] { context.assign(side, other); });
  } else {
    context.append({If{std::move(test), nested(context, {}, [&] { context.assign(side, other); }),
                       nested(context, {}, [&] { context.assign(side, zero); })}});
  }
  return side;
}

Function define_negation(Context& context, const NegationPlan& plan) {
  Callee callee = {.heading = {.result = Type{plan.real}}, .is_pure = true};
  const Expr array = add_private_parameter(
      context, callee,
      {.type = array_of({plan.real}, plan.length), .storage = Storage::kReference, .is_const = true, .decays = true});
  define_function(context, callee, [&] {
    context.frame.function.inlining = context.rng.pick(
        {Inlining::kDefault, Inlining::kDefault, Inlining::kDefault, Inlining::kInline, Inlining::kForced});
    const Expr sum = sum_of_squares(context, plan, array);
    context.append(
        {Return{compute("neg", {pick_side(context, plan.real, impossible_comparison(context, plan, sum))})}});
  });
  return callee.heading;
}

// A local array, or a row of one.
Expr filled_array(Context& context, const NegationPlan& plan, bool of_constants) {
  const uint32_t rows = context.rng.pick({1, 1, 2, 2, plan.length == 2 ? 3 : 1});
  const Type row = array_of({plan.real}, plan.length);
  const Object array = {.place = context.declare_local('x', rows == 1 ? row : array_of(row, rows)),
                        .extent = rows == 1 ? plan.length : rows,
                        .writable = true};
  for (const Expr& place : scalars_in(context, array)) {
    context.assign(place, of_constants ? small_constant(context, plan.real) : leaf(context, plan.real));
  }
  // Before the array is in scope, so that it keeps its values.
  maybe_add_filler(context, 25);
  Expr argument = rows == 1 ? array.place : element(array.place, index_below(context, rows));
  context.introduce(array);
  return argument;
}

// Keeps the sign of a zero.
Expr passed_on(Context& context, Expr value) {
  const Scalar real = value.type.scalar;
  switch (context.rng.below(6)) {
    case 0: return compute("mul", {value, expression(context, real, 1)});
    case 1: return compute("div", {real_constant(real, 1), value});
    case 2: return compute("sub", {value, real_constant(real, 0)});
    default: return value;
  }
}

}  // namespace

void add_inlined_float_negate(Context& context) {
  Rng& rng = context.rng;
  const NegationPlan plan = {real_type(context), rng.pick({2U, 2U, 2U, 3U, 4U}), rng.percent(65)};
  const Function negation = define_negation(context, plan);
  add_output(context, call(negation, {filled_array(context, plan, true)}));
  if (rng.percent(45)) return;
  const Expr argument = filled_array(context, plan, !plan.takes_any_values || rng.percent(50));
  add_maybe_under_condition(context, [&] { add_output(context, passed_on(context, call(negation, {argument}))); });
}

}  // namespace warpdiff::gen
