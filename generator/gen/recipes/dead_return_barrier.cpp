// A return that is never taken stands between a divergent branch and the barriers after it.
#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/intrinsics.h"
#include "generator/gen/objects.h"
#include "generator/gen/recipes/parts.h"
#include "generator/gen/recipes/recipes.h"
#include "generator/gen/rules.h"
#include "generator/gen/shared.h"

namespace warpdiff::gen {
namespace {

using enum Scalar;

// Shared scalars that one thread sets.
struct Counts {
  Expr workers;  // At most the block size, and at least 1.
  Expr spare;    // From 0 to 15.
};

Expr below_sixteen(Context& context, Scalar type) {
  Rng& rng = context.rng;
  if (rng.percent(25)) return constant(type, rng.pick({0, 1, 4, 15}));
  const Expr value = expression(context, type, rng.between(0, 1));
  return compute("and", {value, constant(type, rng.pick({1, 3, 7, 12, 15}))});
}

Counts set_counts(Context& context) {
  const Scalar type = word_type(context);
  std::array scalars = {declare_shared(context, {type}), declare_shared(context, {type})};
  context.rng.shuffle(scalars);
  add_under(context, is_one_thread(context), [&] {
    const Expr idle = below_sixteen(context, type);
    const Expr size = constant(type, context.block_size());
    context.assign(scalars[0].place, idle.kind == Expr::Kind::kConstant ? constant(type, size.bits - idle.bits)
                                                                        : compute("sub", {size, idle}));
    context.assign(scalars[1].place, below_sixteen(context, type));
    maybe_add_filler(context, 15);
  });
  return {scalars[0].place, scalars[1].place};
}

// True in some threads of a warp and false in others.
Expr thread_test(Context& context, const Counts& counts) {
  Rng& rng = context.rng;
  const Scalar type = counts.workers.type.scalar;
  const Expr thread = convert(builtin(context.program.shape.block[0] > 1 ? Builtin::kThreadX : Builtin::kThread), type);
  Expr test;
  switch (rng.below(4)) {
    case 0: test = either_way_round(context, "lt", thread, counts.workers); break;
    case 1: test = either_way_round(context, rng.pick({"gt", "ge", "ne", "le"}), thread, counts.spare); break;
    case 2:
      test = either_way_round(context, "lt", thread, constant(type, rng.between(1, context.block_size() - 1)));
      break;
    default:
      const Expr bits = compute("and", {thread, constant(type, rng.pick({1, 2, 3, 7, 17}))});
      test = compute(rng.pick({"eq", "ne", "ne"}), {bits, constant(type, 0)});
  }
  if (rng.percent(80)) return test;
  const char* family = rng.pick({"land", "lor", "xor"});
  return compute(family, {test, condition(context)});
}

// One of the first two conditions holds, because the block has at least `workers` threads.
void add_three_way_branch(Context& context, const Counts& counts) {
  Rng& rng = context.rng;
  const Expr size = convert(builtin(Builtin::kBlockSize), counts.workers.type.scalar);
  const bool second_is_exact = rng.percent(40);
  const Expr needed =
      second_is_exact || rng.percent(50) ? counts.workers : compute("add", {counts.workers, counts.spare});
  Expr first = either_way_round(context, second_is_exact ? rng.pick({"gt", "ne"}) : "gt", size, needed);
  const Expr offered = second_is_exact || rng.percent(40) ? size : compute("add", {size, counts.spare});
  Expr second = either_way_round(context, second_is_exact ? "eq" : "ge", offered, counts.workers);

  Block diverging = nested(context, {}, [&] {
    maybe_add_filler(context, 20);
    const Temporarily room(context.statement_limit, context.statements + rng.between(2, 4));
    add_branch(context, thread_test(context, counts), {}, {});
  });
  Block plain = nested_statements(context, {}, rng.between(1, 2));
  Block leaving = nested(context, {}, [&] {
    if (rng.percent(35)) add_output(context, any_expression(context));
    context.append({Return{}});
  });
  ++context.statements;
  context.append(
      {If{std::move(first), std::move(diverging), {{If{std::move(second), std::move(plain), std::move(leaving)}}}}});
}

void add_divergent_write(Context& context, Object& array, const Counts& counts) {
  add_write_phase(context, array, [&] {
    const Expr own = own_element(context, array);
    add_under(context, thread_test(context, counts), [&] {
      Expr value = expression(context, own.type.scalar);
      context.assign(own, context.rng.percent(70) ? mixed(context, own, std::move(value)) : value);
    });
    maybe_add_filler(context, 12);
  });
  if (context.rng.percent(75)) return;
  absorb(context, own_element(context, array));
  add_barrier(context);
}

}  // namespace

void add_dead_return_barrier(Context& context) {
  Rng& rng = context.rng;
  const Counts counts = set_counts(context);
  Object& array = publish_array(context, rng.percent(70) ? word_type(context) : any_type(context));
  // Out of scope during the branch, so that no barrier need stand between that and the first write.
  array.hidden = true;
  for (const Expr& count : {counts.workers, counts.spare}) {
    context.introduce({.place = count, .spaces = only(Space::kShared), .uniform = true, .common = true});
  }
  add_three_way_branch(context, counts);
  array.hidden = false;
  if (rng.percent(60)) add_barrier(context);
  for (int phases = rng.between(2, 3); phases > 0; --phases) {
    if (can_loop(context) && rng.percent(20)) {
      // A loop's own test could read the array while it is written.
      const Temporarily out_of_scope(array.hidden, true);
      add_uniform_loop(context, [&] { add_divergent_write(context, array, counts); });
    } else {
      add_divergent_write(context, array, counts);
    }
  }
  add_output(context, own_element(context, array));
}

}  // namespace warpdiff::gen
