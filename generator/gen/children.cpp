#include <algorithm>
#include <bit>

#include "generator/gen/aggregates.h"
#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/functions.h"
#include "generator/gen/intrinsics.h"
#include "generator/gen/objects.h"
#include "generator/gen/rules.h"
#include "generator/ir/layout.h"
#include "generator/ir/limits.h"

// Each launching thread has a stretch of an output buffer for its children, with one word for each of their threads.
namespace warpdiff::gen {
namespace {

using enum Scalar;
using enum Builtin;
using Stream = ChildLaunch::Stream;

constexpr int kMostChildren = 3;
constexpr uint32_t kMostBlocks = 4;
constexpr int kMostVisits = 48;  // To one launch, by all threads together.
static_assert(size_t{2} * kMostChildren * kMostVisits <= kMaxChildLaunches);
// A child counts as run this often already, which keeps its loops short.
constexpr int kChildRepeats = 8;

struct Plan {
  bool has_whole_blocks = false;  // As large as the kernel's, so that it can use barriers and warp operations.
  bool accumulates = false;       // With an atomic, so that unordered launches may share a stretch.
  Stream stream = Stream::kDefault;
};

Plan draw_plan(Context& context) {
  Plan plan = {.has_whole_blocks = context.rng.percent(65), .accumulates = context.chance(Feature::kAtomics, 50)};
  plan.stream = context.rng.pick({Stream::kDefault, Stream::kDefault, Stream::kFireAndForget, Stream::kTail});
  if (plan.stream == Stream::kFireAndForget && context.frame.repeats > 1 && !plan.accumulates)
    plan.stream = Stream::kTail;
  return plan;
}

uint32_t stretch_of(const Context& context) { return kMostBlocks * context.block_size(); }

Expr new_buffer(Context& context, char prefix, const Type& element, uint32_t extent, bool is_const) {
  return context.declare_global(prefix, {.type = array_of(element, extent),
                                         .storage = Storage::kBuffer,
                                         .is_const = is_const,
                                         .fill = {.seed = context.rng.next()}});
}

// The last two are the addresses of the inputs and of the stretch.
std::vector<Expr> draw_arguments(Context& context, Expr stretch) {
  std::vector<Expr> arguments;
  for (int count = context.rng.between(1, 4); count > 0; --count) {
    arguments.push_back(expression(context, any_type(context), context.rng.between(0, 1)));
  }
  while (has_plain_records(context) && arguments.size() < 6 && context.rng.percent(55)) {
    const Type type = plain_record(context);
    if (alignment_of(context.program, type) > kMaxChildParameterAlignment) continue;
    const Expr records = new_buffer(context, 'b', type, 4, true);
    arguments.push_back(element(records, index_below(context, 4)));
  }
  const Expr inputs = new_buffer(context, 'b', {word_type(context)}, stretch_of(context), true);
  arguments.push_back(address_of(element(inputs, 0), Pointer::kConst));
  arguments.push_back(address_of(std::move(stretch), Pointer::kMutable));
  return arguments;
}

Frame frame_of_child(Context& context, const Plan& plan, const std::vector<Expr>& arguments) {
  Frame frame = {.function = {.name = context.new_name('c'), .is_child = true},
                 .convergence = plan.has_whole_blocks ? whole_block_convergence(context.program.shape) : Convergence{},
                 .call_depth = 1,
                 .repeats = kChildRepeats,
                 .most_repeats = kChildRepeats};
  for (const Expr& argument : arguments) {
    const bool is_pointer = argument.type.is_pointer();
    frame.function.parameters.push_back({.name = context.new_name(is_pointer ? 'p' : 'a'), .type = argument.type});
    if (is_pointer) continue;
    const bool is_uniform = context.rng.percent(50);
    frame.objects.push_back({.place = variable(frame.function.parameters.back()),
                             .writable = !is_uniform,
                             .addressable = !context.has(Feature::kAddressSpaces),
                             .uniform = is_uniform,
                             .unread = true});
  }
  return frame;
}

// The word is mixed with what it held, so the order of a thread's launches shows in it.
void add_child_body(Context& context, const Plan& plan, int size) {
  const std::vector<Variable>& parameters = context.frame.function.parameters;
  const Expr index = compute("add", {compute("mul", {builtin(kBlock), builtin(kBlockSize)}), builtin(kThread)});
  const Expr own_word = element(variable(parameters.back()), index);
  new_variable(context, element(variable(parameters.end()[-2]), index));
  add_function_body(context, size);
  Expr digest = plan.accumulates ? index : compute("mul", {own_word, word(31)});
  for (Object& object : context.frame.objects) {
    if (std::optional<Expr> value = unseen_value(context, object)) digest = mixed(context, digest, *value);
  }
  if (!plan.accumulates) return context.assign(own_word, std::move(digest));
  add_for_effect(context, context.rng.pick({"@atomic_add", "@atomic_xor"}), {own_word, std::move(digest)});
}

// The kernel's impure functions may write what belongs to the kernel's thread of the same number.
Expr define_child(Context& context, const Plan& plan, std::vector<Expr> arguments) {
  const int size = inner_size(context) + 1;
  std::vector<Callee> harmless = context.callees;
  std::erase_if(harmless, [&](const Callee& callee) { return !callee.is_pure || context.has(Feature::kClusters); });
  FeatureSet features = context.swarm.features;
  features.remove(Feature::kClusters);
  const Temporarily own_callees(context.callees, std::move(harmless));
  const Temporarily own_features(context.swarm.features, features);
  const Temporarily in_child(context.in_child, true);
  const Temporarily inside(context.frame, frame_of_child(context, plan, arguments));
  add_child_body(context, plan, size);
  context.frame.function.body = std::move(context.frame.block);
  return call(context.program.functions.emplace_back(std::move(context.frame.function)), std::move(arguments));
}

// From 1 to `most`.
Expr count_up_to(Context& context, uint32_t most) {
  const Expr value = expression(context, kU32, context.rng.between(0, 1));
  return compute("add", {wrapped_below(context, value, most), word(1)});
}

Expr draw_blocks(Context& context) {
  if (context.rng.percent(15)) return word(context.rng.between(1, kMostBlocks));
  if (!context.chance(Feature::kDivide, 60)) return count_up_to(context, kMostBlocks);
  const uint32_t size = context.block_size();
  return compute("div", {compute("add", {count_up_to(context, stretch_of(context)), word(size - 1)}), word(size)});
}

void add_launch(Context& context, const Plan& plan, const Expr& call, Stream stream) {
  ChildLaunch launch = {.call = call, .blocks = draw_blocks(context), .stream = stream};
  launch.threads = plan.has_whole_blocks ? word(context.block_size()) : count_up_to(context, context.block_size());
  context.append({std::move(launch)});
}

// `slot` is below `slots`, and differs between the threads that get here.
void launch_from_slot(Context& context, const Expr& slot, uint32_t slots) {
  const Plan plan = draw_plan(context);
  const bool is_common = plan.accumulates && context.rng.percent(50);
  const Expr buffer = new_buffer(context, 'g', {kU32}, (is_common ? 1 : slots) * stretch_of(context), false);
  const Expr stretch = element(buffer, is_common ? word(0) : compute("mul", {slot, word(stretch_of(context))}));
  const Expr call = define_child(context, plan, draw_arguments(context, stretch));
  // On a later visit, only a tail launch is sure not to be running.
  const bool may_write = !is_common && (context.frame.repeats == 1 || plan.stream == Stream::kTail);
  if (may_write && context.rng.percent(60)) context.assign(stretch, expression(context, kU32));
  add_launch(context, plan, call, plan.stream);
  if (context.rng.percent(30)) add_launch(context, plan, call, Stream::kTail);
}

// One thread each of a few blocks, or a few threads of one block.
void launch_from_few_threads(Context& context) {
  const int most = kMostVisits / context.frame.repeats;
  const uint32_t slots = std::min(context.rng.pick({1, 2, 5, 12, 32}), most);
  const bool by_block = context.rng.percent(50);
  const Expr slot = builtin(by_block ? kBlock : kThread);
  const Expr other = word(context.rng.percent(50) ? 0 : by_block ? context.rng.below(context.block_size()) : 1);
  Expr test = compute(
      "land", {compute("eq", {builtin(by_block ? kThread : kBlock), other}), compute("lt", {slot, word(slots)})});
  if (slots > 2 && context.rng.percent(50)) test = compute("land", {test, condition(context)});
  add_under(context, std::move(test), [&] { launch_from_slot(context, slot, slots); });
}

void launch_children(Context& context) {
  if (context.frame.repeats > 4 || !can_loop(context) || context.rng.percent(50))
    return launch_from_few_threads(context);
  add_uniform_loop(context, [&] { launch_from_few_threads(context); });
}

bool can_launch(const Context& context) {
  return in_kernel(context) && context.frame.repeats <= kMostVisits &&
         std::ranges::count(context.program.functions, true, &Function::is_child) < kMostChildren;
}

// By one thread of each grid.
void print_values(Context& context) {
  const Expr thread = word(context.rng.percent(50) ? 0 : context.rng.below(context.block_size()));
  Expr test = compute("land", {compute("eq", {builtin(kThread), thread}), compute("eq", {builtin(kBlock), word(0)})});
  if (context.rng.percent(40)) test = compute("land", {test, condition(context)});
  add_under(context, std::move(test), [&] {
    Intrinsic print = {&intrinsic_named("@printf")};
    for (int count = context.rng.between(0, 5); count > 0; --count) {
      print.operands.push_back(expression(context, any_type(context), context.rng.between(0, 1)));
    }
    context.append({std::move(print)});
  });
}

constexpr auto kChildRules = std::to_array<Rule>({
    {"child launch", Feature::kChildLaunches, 8, 3, can_launch, launch_children},
    {"printf", Feature::kPrintf, 4, 2, [](const Context& context) { return !context.frame.is_pure; }, print_values},
});

}  // namespace

std::span<const Rule> child_rules() { return kChildRules; }

}  // namespace warpdiff::gen
