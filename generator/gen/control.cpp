#include "generator/gen/control.h"

#include <algorithm>

#include "generator/gen/expressions.h"
#include "generator/gen/functions.h"
#include "generator/gen/objects.h"
#include "generator/gen/rules.h"

namespace warpdiff::gen {
namespace {

using enum Scalar;

// Keeps the arms of a branch from taking each other's reads and writes for their own.
class Arms {
 public:
  explicit Arms(Context& context) : objects_(context.frame.objects), after_(objects_.size()) {
    for (const Object& object : objects_) before_.push_back(object.unread);
  }

  void next() {
    for (size_t index = 0; index < after_.size(); ++index) {
      if (std::exchange(objects_[index].unread, before_[index])) after_[index] = true;
    }
  }

  void join() {
    for (size_t index = 0; index < after_.size(); ++index) objects_[index].unread |= after_[index];
  }

 private:
  std::deque<Object>& objects_;
  std::vector<bool> before_;
  std::vector<bool> after_;
};

void branch(Context& context) {
  Test test = any_test(context);
  add_branch(context, std::move(test.condition), test.convergence, test.convergence);
}

// The convergence inside a construct that threads may leave early. Giving up on convergence lets them do so one by one.
Convergence convergence_with_exits(Context& context) {
  return in_whole_block(context) && context.rng.percent(25) ? context.frame.convergence : Convergence{};
}

std::vector<Jump> possible_jumps(const Context& context) {
  std::vector<Jump> jumps;
  bool passed_loop = false;
  bool passed_breakable = false;
  const bool has_goto = context.has(Feature::kGoto);
  for (auto exit = context.frame.exits.rbegin(); exit != context.frame.exits.rend(); ++exit) {
    const bool is_loop = exit->kind == Exit::Kind::kLoop;
    const bool is_breakable = is_loop || exit->kind == Exit::Kind::kSwitch;
    if (exit->is_divergent || in_whole_block(context)) {
      if (has_goto || !is_breakable || !passed_breakable) jumps.push_back({Jump::Kind::kBreak, exit->label});
      if (is_loop && (has_goto || !passed_loop)) jumps.push_back({Jump::Kind::kContinue, exit->label});
    }
    if (exit->kind == Exit::Kind::kLambda) break;
    passed_loop |= is_loop;
    passed_breakable |= is_breakable;
  }
  return jumps;
}

void add_jump_to(Context& context, Jump jump) {
  const bool may_diverge = std::ranges::find(context.frame.exits, jump.label, &Exit::label)->is_divergent;
  Test test = may_diverge ? any_test(context) : Test{uniform_condition(context), context.frame.convergence};
  Block body;
  if (context.rng.percent(40)) {
    Arms arms(context);
    body = nested_statements(context, test.convergence, 1);
    arms.next();
    arms.join();
  }
  body.push_back({std::move(jump)});
  ++context.statements;
  context.append({If{std::move(test.condition), std::move(body)}});
}

void scope(Context& context, bool is_lambda) {
  Frame& frame = context.frame;
  Scope node = {.label = context.new_name('L'), .is_lambda = is_lambda};
  const Convergence convergence = convergence_with_exits(context);
  const Temporarily lambda(frame.in_lambda, frame.in_lambda || is_lambda);
  frame.exits.push_back({is_lambda ? Exit::Kind::kLambda : Exit::Kind::kScope, node.label, convergence.is_divergent()});
  node.body = nested(context, convergence, [&] {
    if (context.rng.percent(60)) add_statements(context, (inner_size(context) + 1) / 2);
    if (context.chance(Feature::kBranches, is_lambda ? 60 : 100))
      add_jump_to(context, {Jump::Kind::kBreak, node.label});
    add_statements(context, inner_size(context));
  });
  frame.exits.pop_back();
  context.append({std::move(node)});
}

// A selector with few values, and those values: dense or sparse, and negative ones for a signed type.
std::pair<Expr, std::vector<Word>> switch_selector(Context& context) {
  Rng& rng = context.rng;
  const Scalar type = integer_type(context);
  const int count = rng.pick({4, 4, 8});
  const int shift = rng.percent(70) ? 0 : rng.between(1, 4);
  const Word offset = rng.percent(70) ? 0 : any_constant(context, type).bits;
  Expr value = compute("and", {expression(context, type, rng.between(0, 1)), constant(type, (count - 1) << shift)});
  if (offset != 0) value = compute("add", {value, constant(type, offset)});
  std::vector<Word> values(count);
  for (int index = 0; index < count; ++index) values[index] = truncate((Word(index) << shift) + offset, type);
  if (rng.percent(50)) rng.shuffle(values);
  return {std::move(value), std::move(values)};
}

void selection(Context& context) {
  Rng& rng = context.rng;
  const bool is_uniform = rng.percent(context.swarm.uniform_percent);
  const Convergence convergence = is_uniform ? convergence_with_exits(context) : Convergence{};
  auto [value, values] = [&] {
    const Temporarily uniform(context.uniform_only, is_uniform);
    return switch_selector(context);
  }();
  Switch node = {context.new_name('L'), std::move(value), {}};
  const int arm_count = rng.between(2, std::clamp(context.room() / 2, 2, static_cast<int>(values.size())));
  const int default_arm = rng.between(0, arm_count + 1);
  context.frame.exits.push_back({Exit::Kind::kSwitch, node.label, convergence.is_divergent()});
  Arms arms(context);
  for (int index = 0; index < arm_count; ++index) {
    SwitchCase arm = {index == default_arm ? std::nullopt : std::optional(values[index]), {}};
    const bool is_last = index + 1 == arm_count;
    if (is_last || rng.percent(88))
      arm.body = nested_statements(context, convergence, rng.percent(75) ? 1 : inner_size(context) / 2);
    if (!is_last && !arm.body.empty() && rng.percent(60)) {
      arm.body.push_back({Jump{Jump::Kind::kBreak, node.label}});
      ++context.statements;
      arms.next();
    }
    node.cases.push_back(std::move(arm));
  }
  arms.join();
  context.frame.exits.pop_back();
  context.append({std::move(node)});
}

bool can_return_apart(const Context& context) { return context.frame.returns_diverge && !context.frame.in_lambda; }
// The rest of a cluster would miss the block, and a large kernel would soon have none left.
bool can_return_together(const Context& context) {
  return in_whole_block(context) && !context.frame.in_lambda &&
         (!in_kernel(context) || (context.program.shape.cluster == 1 && !context.is_large));
}

// Leaving the kernel skips its outputs, so most threads stay.
void divergent_return(Context& context) {
  Expr test = condition(context);
  if (context.frame.is_kernel) test = compute("land", {test, condition(context)});
  add_return(context, std::move(test), {});
}

void uniform_return(Context& context) {
  Expr test = uniform_condition(context);
  if (context.frame.is_kernel) {
    const Expr some_blocks = compute("and", {builtin(Builtin::kBlock), word(3)});
    test = compute("land", {compute("eq", {some_blocks, word(context.rng.below(4))}), test});
  }
  add_return(context, std::move(test), context.frame.convergence);
}

// The compiler must lay out the code for threads that leave before later barriers, though none does.
void untaken_return(Context& context) {
  Block leave = {{Return{result_value(context)}}};
  ++context.statements;
  if (context.rng.percent(50)) return context.append({If{never_true(context), std::move(leave)}});
  Test test = any_test(context);
  Block first = nested_statements(context, test.convergence, inner_size(context));
  If last = {compute("not", {never_true(context)}), nested_statements(context, test.convergence, 1), std::move(leave)};
  ++context.statements;
  context.append({If{std::move(test.condition), std::move(first), {{std::move(last)}}}});
}

bool can_feign_return(const Context& context) {
  return !context.frame.convergence.is_divergent() && !context.frame.in_lambda && can_nest(context);
}

constexpr auto kControlRules = std::to_array<Rule>({
    {"if", Feature::kBranches, 18, 2, can_nest, branch},
    {"jump", Feature::kBranches, 9, 2, can_jump, add_jump},
    {"switch", Feature::kSwitch, 12, 5, can_nest, selection},
    {"forward goto", Feature::kGoto, 5, 4, can_nest, [](Context& context) { scope(context, false); }},
    {"lambda", Feature::kLambdas, 10, 3, can_nest, [](Context& context) { scope(context, true); }},
    {"divergent return", Feature::kReturns, 14, 2, can_return_apart, divergent_return},
    {"uniform return", Feature::kReturns, 2, 3, can_return_together, uniform_return},
    {"untaken return", Feature::kReturns, 3, 3, can_feign_return, untaken_return},
});

}  // namespace

Test any_test(Context& context) {
  if (context.rng.percent(context.swarm.uniform_percent))
    return {uniform_condition(context), context.frame.convergence};
  if (!context.frame.convergence.is_divergent() && context.chance(Feature::kWarp, 20)) {
    const Expr warp = compute("shr", {builtin(Builtin::kThread), word(5)});
    const Expr parity = compute("and", {compute("add", {warp, uniform_expression(context, kU32, 0)}), word(1)});
    return {convert(parity, kBool), context.frame.convergence.within_warps()};
  }
  return {condition(context), {}};
}

void add_branch(Context& context, Expr condition, const Convergence& then_flow, const Convergence& else_flow) {
  Arms arms(context);
  If node = {std::move(condition), nested_statements(context, then_flow, inner_size(context))};
  if (context.room() > 1 && context.rng.percent(55)) {
    arms.next();
    node.else_body = nested_statements(context, else_flow, inner_size(context));
    arms.join();
  }
  context.append({std::move(node)});
}

void add_under(Context& context, Expr condition, const std::function<void()>& fill) {
  context.append({If{std::move(condition), nested(context, {}, fill)}});
}

void add_maybe_under_condition(Context& context, const std::function<void()>& fill) {
  if (!context.chance(Feature::kBranches, 50)) return fill();
  add_under(context, condition(context), fill);
}

bool can_jump(const Context& context) { return !possible_jumps(context).empty(); }

void add_jump(Context& context) { add_jump_to(context, context.rng.pick(possible_jumps(context))); }

void add_return(Context& context, Expr condition, const Convergence& convergence) {
  Arms arms(context);
  Block body = nested(context, convergence, [&] {
    if (context.frame.is_kernel && context.rng.percent(70)) {
      context.append(store_to_new_output(context.program, any_expression(context)));
    }
    context.append({Return{result_value(context)}});
  });
  arms.next();
  context.append({If{std::move(condition), std::move(body)}});
}

std::span<const Rule> control_rules() { return kControlRules; }

}  // namespace warpdiff::gen
