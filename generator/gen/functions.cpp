#include "generator/gen/functions.h"

#include <algorithm>

#include "generator/gen/atomics.h"
#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/objects.h"
#include "generator/gen/rules.h"
#include "generator/gen/signatures.h"

namespace warpdiff::gen {
namespace {

constexpr int kDeepestCall = 3;
constexpr int kRecursionLevels = 4;

bool can_call(const Context& context, const Callee& callee) {
  return !callee.accumulator && (callee.is_pure || !context.frame.is_pure) &&
         (!callee.needs_whole_block || in_whole_block(context)) &&
         context.frame.repeats * callee.repeats <= kMaxRepeats && has_arguments_for(context, callee);
}

Expr call_of(Context& context, const Callee& callee) {
  context.frame.most_repeats = std::max(context.frame.most_repeats, context.frame.repeats * callee.repeats);
  return call(callee.heading, arguments_for(context, callee));
}

// Makes the call a statement and keeps its result live.
void add_call(Context& context, const Callee& callee, Expr call) {
  const std::optional<Type>& result = callee.heading.result;
  if (!result) return context.append({Evaluate{std::move(call)}});
  if (result->is_scalar()) {
    if (callee.is_pure) return absorb(context, std::move(call));
    new_variable(context, std::move(call));
    return;
  }
  Object object = callee.result;
  object.place = context.declare_local(result->is_pointer() ? 'p' : 'x', *result);
  object.unread = true;
  object.lasting = false;
  context.assign(object.place, std::move(call));
  context.introduce(std::move(object));
}

Frame frame_for(const Context& context, const Callee& callee) {
  const Frame& caller = context.frame;
  Frame frame = {.function = callee.heading,
                 .is_pure = callee.is_pure,
                 .convergence = callee.needs_whole_block ? caller.convergence : Convergence{},
                 .objects = {callee.parameters.begin(), callee.parameters.end()},
                 .result = callee.result,
                 .call_depth = caller.call_depth + 1,
                 .repeats = caller.repeats * callee.repeats,
                 .most_repeats = caller.repeats * callee.repeats};
  for (const Object& object : caller.objects) {
    const bool is_table = object.spaces == only(Space::kConstant) && object.place.type.is_array();
    if (is_table) frame.objects.push_back(object);
  }
  if (callee.accumulator) {
    frame.accumulators = {*callee.accumulator};
    frame.accumulators[0].place = variable(callee.heading.parameters.back());
    frame.accumulators[0].first = word(0);
  }
  return frame;
}

// The body starts with what `fill` adds.
void define(Context& context, Callee& callee, const std::function<void()>& fill) {
  define_function(context, callee, [&] {
    fill();
    if (callee.accumulator) update_accumulator(context, context.frame.accumulators[0]);
    finish_function(context);
  });
}

void define_randomly(Context& context, Callee& callee) {
  const int size = inner_size(context);
  define(context, callee, [&] { add_function_body(context, size); });
  context.callees.push_back(callee);
}

void call_new_function(Context& context, bool is_template) {
  Callee callee = draw_signature(context);
  callee.heading.is_template = is_template;
  define_randomly(context, callee);
  add_call(context, callee, call_of(context, callee));
}

void call_through_pointer(Context& context) {
  Callee first = draw_signature(context);
  Callee second = first;
  define_randomly(context, first);
  define_randomly(context, second);
  first.repeats = std::max(first.repeats, second.repeats);
  Expr test = first.needs_whole_block ? uniform_condition(context) : any_test(context).condition;
  Expr either = call_of(context, first);
  either.kind = Expr::Kind::kCallEither;
  either.other_name = second.heading.name;
  either.operands.insert(either.operands.begin(), std::move(test));
  add_call(context, first, std::move(either));
}

// The last parameter counts the levels down. Nothing else writes it.
void call_recursively(Context& context) {
  Callee callee = recursive_signature(context, kRecursionLevels);
  const int size = (inner_size(context) + 1) / 2;
  define(context, callee, [&] {
    Function& function = context.frame.function;
    if (function.inlining == Inlining::kForced) function.inlining = Inlining::kDefault;
    context.frame.call_depth = kDeepestCall;  // Spares the stack.
    const Expr levels = callee.parameters.back().place;
    add_function_body(context, size);
    add_under(context, compute("gt", {levels, constant(Scalar::kI32, 0)}), [&] {
      std::vector<Expr> arguments = arguments_for(context, callee);
      arguments.back() = compute("sub", {levels, constant(Scalar::kI32, 1)});
      Object& target = context.frame.objects[0];
      if (context.rng.percent(50)) return context.assign(target.place, call(callee.heading, std::move(arguments)));
      const Expr result = context.declare_local('v', target.place.type);
      context.assign(result, call(callee.heading, std::move(arguments)));
      context.assign(target.place, mixed(context, target.place, result));
    });
    context.frame.objects[0].unread = true;
  });
  callee.is_pure = false;  // Its call stays a statement of its own.
  add_call(context, callee, call_of(context, callee));
}

std::vector<const Callee*> callable(const Context& context) {
  std::vector<const Callee*> found;
  for (const Callee& callee : context.callees) {
    if (can_call(context, callee)) found.push_back(&callee);
  }
  return found;
}

void call_again(Context& context) {
  const Callee& callee = *context.rng.pick(callable(context));
  add_call(context, callee, call_of(context, callee));
}

bool can_define(const Context& context) { return context.frame.call_depth < kDeepestCall; }

bool can_recurse(const Context& context) {
  return context.frame.is_kernel && context.frame.repeats * kRecursionLevels <= kMaxRepeats;
}

constexpr auto kFunctionRules = std::to_array<Rule>({
    {"function", Feature::kFunctions, 14, 4, can_define, [](Context& context) { call_new_function(context, false); }},
    {"call again", Feature::kFunctions, 12, 1, [](const Context& context) { return !callable(context).empty(); },
     call_again},
    {"template", Feature::kTemplates, 10, 4, can_define, [](Context& context) { call_new_function(context, true); }},
    {"function pointer", Feature::kFunctionPointers, 14, 6, can_define, call_through_pointer},
    {"recursion", Feature::kRecursion, 14, 6, can_recurse, call_recursively},
});

}  // namespace

void define_function(Context& context, Callee& callee, const std::function<void()>& fill) {
  const int callers_repeats = context.frame.repeats;
  callee.heading.name = context.new_name('f');
  callee.heading.inlining =
      context.rng.pick({Inlining::kDefault, Inlining::kInline, Inlining::kForced, Inlining::kNever, Inlining::kNever});
  const Temporarily inside(context.frame, frame_for(context, callee));
  fill();
  callee.repeats = (context.frame.most_repeats + callers_repeats - 1) / callers_repeats;
  context.frame.function.body = std::move(context.frame.block);
  context.program.functions.push_back(std::move(context.frame.function));
}

void finish_function(Context& context) {
  Frame& frame = context.frame;
  const std::optional<Type>& result = frame.function.result;
  const bool gives_scalar = result && result->is_scalar();
  std::optional<Expr> digest;
  for (Object& object : frame.objects) {
    if (std::optional<Expr> value = unseen_value(context, object)) {
      digest = digest ? mixed(context, *digest, *value) : convert(*value, gives_scalar ? result->scalar : Scalar::kU32);
    }
  }
  if (gives_scalar) return context.append({Return{digest ? digest : result_value(context)}});
  const Want outward = {.writable = true, .lasting = true};
  if (digest && can_find(context, outward)) {
    const Expr place = find_place(context, outward).place;
    context.assign(place, mixed(context, place, *digest));
  } else if (digest && result && result->is_record()) {
    Expr record = *result_value(context);
    const Expr place = place_in(context, {.place = record}, {});
    context.assign(place, mixed(context, place, *digest));
    return context.append({Return{std::move(record)}});
  }
  if (result) context.append({Return{result_value(context)}});
}

std::optional<Expr> maybe_pure_call(Context& context) {
  if (context.callees.empty() || context.uniform_only || context.index_depth > 0 || !context.rng.percent(12)) {
    return std::nullopt;
  }
  const Callee& callee = context.callees[context.rng.below(context.callees.size())];
  if (!callee.is_pure || !callee.heading.result->is_scalar() || !can_call(context, callee)) return std::nullopt;
  return call_of(context, callee);
}

std::optional<Expr> result_value(Context& context) {
  const std::optional<Type>& result = context.frame.function.result;
  if (!result) return std::nullopt;
  if (result->is_scalar()) {
    return context.rng.percent(20) ? any_constant(context, result->scalar) : expression(context, result->scalar, 1);
  }
  if (result->is_record()) {
    return std::ranges::find(context.frame.objects, *result, [](const Object& object) { return object.place.type; })
        ->place;
  }
  Want want = want_for(context.frame.result);
  want.lasting = true;
  return find_pointer(context, want).place;
}

Convergence whole_block_convergence(const Shape& shape) {
  const uint32_t in_last_warp = shape.block_size() % kWarpSize;
  const Expr all = word(low_mask(kWarpSize));
  if (in_last_warp == 0) return {true, true, all};
  const Expr in_whole_warp = compute("lt", {builtin(Builtin::kThread), word(shape.block_size() - in_last_warp)});
  return {true, false, select(in_whole_warp, all, word(low_mask(static_cast<int>(in_last_warp))))};
}

void add_function_body(Context& context, int count) {
  Frame& frame = context.frame;
  const int end = context.statements + count;
  if (context.chance(Feature::kReturns, 80)) {
    const bool has_collectives = context.has(Feature::kShared) || context.has(Feature::kWarp);
    const int together =
        frame.convergence.is_divergent() ? 0 : context.rng.between(has_collectives ? count / 2 : 0, count);
    if (together > 0) add_statements(context, together);
    frame.convergence = {};
    frame.returns_diverge = true;
    if (context.rng.percent(frame.is_kernel ? 25 : 50)) add_return(context, condition(context), {});
  }
  add_statements(context, end - context.statements);
}

std::span<const Rule> function_rules() { return kFunctionRules; }

}  // namespace warpdiff::gen
