#include <algorithm>

#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/objects.h"
#include "generator/gen/plain.h"
#include "generator/gen/rules.h"

namespace warpdiff::gen {
namespace {

using enum Scalar;
using Form = Loop::Form;

struct LoopPlan {
  Form form = Form::kFor;
  bool has_side_entry = false;
  bool is_unrolled = false;
  bool is_tight = false;        // A few plain statements, and a second way out.
  bool stays_together = false;  // All threads that enter make the same trips.
};

struct Trips {
  Expr count;  // An i32 from 0 to `most`.
  int most;
  bool is_uniform;
};

Trips draw_trips(Context& context, const LoopPlan& plan) {
  Rng& rng = context.rng;
  const int allowed = kMaxRepeats / context.frame.repeats;
  // Constant trips are unrolled, and each copy of the body costs compile time.
  if (rng.percent(plan.is_tight ? 70 : plan.form == Form::kGoto ? 45 : 25)) {
    const int most = std::min(allowed, context.frame.repeats == 1 ? 6 : 3);
    const int count = rng.between(plan.is_tight ? std::min(most, 4) : 2, most);
    return {constant(kI32, count), count, true};
  }
  const int most = allowed >= 7 && rng.percent(50) ? 7 : 3;
  const bool is_uniform = plan.stays_together || rng.percent(context.swarm.uniform_percent + 10);
  const Temporarily uniform(context.uniform_only, is_uniform);
  const Expr value = expression(context, kI32, rng.percent(25) ? 1 : 0);
  if (rng.percent(12)) {
    return {compute("max", {compute("min", {value, constant(kI32, most)}), constant(kI32, 0)}), most, is_uniform};
  }
  return {compute("and", {value, constant(kI32, most)}), most, is_uniform};
}

// Sets start, limit and step. Returns a bound on the counter inside the loop, or 0 if it can be negative.
uint32_t set_range(Context& context, Loop& loop, const Trips& trips) {
  Rng& rng = context.rng;
  const int stride = rng.percent(80) ? 1 : rng.between(2, 4);
  const int offset = rng.percent(80) ? 0 : rng.pick({-8, -3, -1, 1, 2, 126, 254, 32766});
  Expr far = trips.count;
  if (far.kind == Expr::Kind::kConstant) {
    far = constant(kI32, trips.most * stride + offset);
  } else {
    if (stride != 1) far = compute("mul", {far, constant(kI32, stride)});
    if (offset != 0) far = compute("add", {far, constant(kI32, offset)});
  }
  const bool counts_down = rng.percent(loop.form == Form::kGoto ? 60 : 30);
  loop.start = constant(kI32, offset);
  loop.limit = std::move(far);
  loop.step = counts_down ? -stride : stride;
  if (counts_down) std::swap(loop.start, loop.limit);
  return offset < 0 ? 0 : trips.most * stride + offset + (counts_down ? 1 : 0);
}

// Mostly true, so that the loop goes round.
Expr staying_condition(Context& context, bool is_uniform) {
  const Temporarily uniform(context.uniform_only, is_uniform);
  if (context.rng.percent(50)) return condition(context);
  const Scalar type = word_type(context);
  return compute("ne", {leaf(context, type), leaf(context, type)});
}

void add_loop(Context& context, const LoopPlan& plan, const std::function<void()>& fill) {
  Frame& frame = context.frame;
  Rng& rng = context.rng;
  const Expr counter = context.declare_local('i', {kI32});
  Loop loop = {.label = context.new_name('L'), .form = plan.form, .counter = counter.name};
  const Trips trips = draw_trips(context, plan);
  const uint32_t bound = set_range(context, loop, trips);
  const Convergence convergence = plan.stays_together ? frame.convergence : Convergence{};
  if (plan.is_unrolled)
    loop.unroll = trips.count.kind == Expr::Kind::kConstant ? rng.pick({0, 0, 1, 2}) : rng.pick({1, 2, 3, 4});
  if (plan.has_side_entry) {
    loop.side_entry = plan.stays_together ? uniform_condition(context) : any_test(context).condition;
  }
  const Temporarily repeats(frame.repeats, frame.repeats * trips.most);
  frame.most_repeats = std::max(frame.most_repeats, frame.repeats);
  frame.exits.push_back({Exit::Kind::kLoop, loop.label, convergence.is_divergent()});
  context.introduce({.place = counter, .bound = bound, .addressable = false, .uniform = convergence.whole_block});
  if (plan.has_side_entry && plan.is_tight) {
    if (rng.percent(35)) loop.head = nested(context, convergence, [&] { assign_plainly(context); });
  } else if (plan.has_side_entry && rng.percent(85))
    loop.head = nested_statements(context, convergence, (inner_size(context) + 1) / 2);
  loop.body = nested(context, convergence, fill);
  frame.objects.pop_back();
  frame.exits.pop_back();
  if (!plan.is_tight && rng.percent(plan.form == Form::kGoto ? 55 : 20)) {
    loop.condition = staying_condition(context, plan.stays_together);
  }
  context.append({std::move(loop)});
}

void add_random_loop(Context& context, LoopPlan plan) {
  const bool has_collectives = context.has(Feature::kShared) || context.has(Feature::kWarp);
  plan.stays_together = !context.frame.convergence.is_divergent() && context.rng.percent(has_collectives ? 60 : 15);
  add_loop(context, plan, [&] { add_statements(context, inner_size(context) + 1); });
}

// The assembler decides from loops like these which values are uniform and which registers can be shared.
void add_tight_loop(Context& context, Form form) {
  const bool has_side_entry = form == Form::kGoto && context.rng.percent(85);
  const bool breaks = context.chance(Feature::kBranches, 50);
  Expr stays;
  add_loop(context, {.form = form, .has_side_entry = has_side_entry, .is_tight = true}, [&] {
    std::vector<Expr> written(context.rng.between(2, 3));
    for (Expr& variable : written) variable = assign_plainly(context);
    // At the loop's own test the counter is past its bound.
    context.frame.objects.back().bound = 0;
    stays = plain_comparison(context, context.rng.pick(written));
    if (!breaks) return;
    ++context.statements;
    const Jump leave = {Jump::Kind::kBreak, context.frame.exits.back().label};
    context.append({If{compute("not", {stays}), {{leave}}}});
  });
  if (!breaks) std::get<Loop>(context.frame.block.back().node).condition = std::move(stays);
}

Form structured_form(Context& context) { return context.rng.pick({Form::kFor, Form::kFor, Form::kWhile, Form::kDo}); }

constexpr auto kLoopRules = std::to_array<Rule>({
    {"loop", Feature::kLoops, 10, 3, can_loop,
     [](Context& context) { add_random_loop(context, {.form = structured_form(context)}); }},
    {"unrolled loop", Feature::kUnroll, 8, 3, can_loop,
     [](Context& context) { add_random_loop(context, {.form = structured_form(context), .is_unrolled = true}); }},
    {"tight loop", Feature::kLoops, 3, 3, can_loop,
     [](Context& context) { add_tight_loop(context, structured_form(context)); }},
    {"tight goto loop", Feature::kGoto, 22, 3, can_loop,
     [](Context& context) { add_tight_loop(context, Form::kGoto); }},
    {"goto loop", Feature::kGoto, 2, 3, can_loop,
     [](Context& context) { add_random_loop(context, {.form = Form::kGoto}); }},
    {"two-entry loop", Feature::kGoto, 24, 3, can_loop,
     [](Context& context) { add_random_loop(context, {.form = Form::kGoto, .has_side_entry = true}); }},
});

}  // namespace

bool can_loop(const Context& context) {
  return context.has(Feature::kLoops) && can_nest(context) && context.frame.repeats * 3 <= kMaxRepeats;
}

void add_uniform_loop(Context& context, const std::function<void()>& fill) {
  const Form form = structured_form(context);
  add_loop(context, {.form = form, .is_unrolled = context.chance(Feature::kUnroll, 60), .stays_together = true}, fill);
}

void add_counted_loop(Context& context, Loop loop, uint32_t bound, const LoopBody& fill) {
  Frame& frame = context.frame;
  const Expr counter = context.declare_local('i', {kI32});
  const uint32_t step = loop.stride ? context.program.shape.threads() : loop.step;
  const Temporarily repeats(frame.repeats, frame.repeats * static_cast<int>((bound + step - 1) / step));
  const Temporarily no_exits(frame.exits, {});
  loop.body = nested(context, {}, [&] {
    context.introduce({.place = counter, .bound = bound, .addressable = false});
    fill(counter);
  });
  loop.label = context.new_name('L');
  loop.counter = counter.name;
  context.append({std::move(loop)});
}

void add_strided_loop(Context& context, uint32_t extent, Loop::Form form, const LoopBody& fill) {
  add_counted_loop(context,
                   {.form = form,
                    .start = convert(builtin(Builtin::kThread), kI32),
                    .limit = constant(kI32, extent),
                    .step = static_cast<int>(context.block_size())},
                   extent, fill);
}

std::span<const Rule> loop_rules() { return kLoopRules; }

}  // namespace warpdiff::gen
