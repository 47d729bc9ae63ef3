// A kernel with many parameters and few registers launches children from nested loops.
#include <algorithm>
#include <bit>

#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/functions.h"
#include "generator/gen/intrinsics.h"
#include "generator/gen/objects.h"
#include "generator/gen/recipes/parts.h"
#include "generator/gen/recipes/recipes.h"
#include "generator/gen/rules.h"
#include "generator/gen/signatures.h"
#include "generator/gen/tables.h"

namespace warpdiff::gen {
namespace {

using enum Scalar;

constexpr int kParameters = 11;
constexpr int kRegisterCap = 32;
constexpr int kPredicateCalls = 4;
// One item in so many launches children, which keeps a run far below the limit on launches.
constexpr uint32_t kItemsApart = 256;
constexpr uint32_t kMostLaunchesAnItem = 3;
// Each child works on up to so many shapes, and each of its threads compares one with a few others.
constexpr uint32_t kMostShapes = 16;
constexpr uint32_t kMostCompared = 4;

struct ShapeType {
  Type type;
  std::vector<Field> coordinates;
};

ShapeType declare_shape(Context& context, Scalar real) {
  const size_t count = context.rng.between(2, 4);
  std::vector<Type> members(count, {real});
  if (context.rng.percent(40)) members.push_back({integer_type(context)});
  auto [type, fields] = declare_struct(context, members);
  fields.resize(count);
  return {std::move(type), std::move(fields)};
}

Expr thread_in_grid() {
  return compute("add",
                 {compute("mul", {builtin(Builtin::kBlock), builtin(Builtin::kBlockSize)}), builtin(Builtin::kThread)});
}

Function define_predicate(Context& context, Scalar real) {
  Callee callee = {.heading = {.result = Type{kBool}}, .is_pure = true};
  for (int count = context.rng.between(2, 4); count > 0; --count) add_scalar_parameter(context, callee, real);
  define_function(context, callee, [&] {
    const Expr first = callee.parameters[0].place;
    Expr left = context.rng.percent(30) ? first : mixed(context, first, expression(context, real, 1));
    const char* family = context.rng.pick({"lt", "le", "gt", "ge"});
    context.append({Return{compute(family, {std::move(left), callee.parameters[1].place})}});
  });
  return callee.heading;
}

Expr four_tests(Context& context, const Function& predicate, const ShapeType& shape, std::array<Expr, 2> pair) {
  Rng& rng = context.rng;
  std::vector<Expr> tests;
  while (tests.size() < kPredicateCalls) {
    rng.shuffle(pair);
    std::vector<Expr> arguments = {member(pair[0], rng.pick(shape.coordinates)),
                                   member(pair[1], rng.pick(shape.coordinates))};
    while (arguments.size() < predicate.parameters.size()) arguments.push_back(leaf(context, arguments[0].type.scalar));
    tests.push_back(call(predicate, std::move(arguments)));
  }
  const char* inner = rng.pick({"land", "land", "lor", "xor"});
  const char* outer = rng.pick({"land", "land", "lor"});
  return compute(outer, {compute(inner, {tests[0], tests[1]}), compute(inner, {tests[2], tests[3]})});
}

Expr copy_of(Context& context, const Expr& record) {
  Expr copy = context.declare_local('x', record.type);
  context.assign(copy, record);
  context.introduce({.place = copy, .writable = true});
  return copy;
}

// What a child is given besides the scalars that its rules may use.
struct ChildParameters {
  Expr shapes;   // As many as it has threads, and those to compare with.
  Expr count;    // Of the threads that work.
  Expr results;  // One for each of those.
};

void add_child_body(Context& context, const Function& predicate, const ShapeType& shape, const ChildParameters& given) {
  const Expr id = context.declare_local('n', {kU32});
  context.assign(id, thread_in_grid());
  add_under(context, either_way_round(context, "ge", id, given.count), [&] { context.append({Return{}}); });
  const Expr result = element(given.results, id);
  const auto add_result = [&](const Expr& telling) {
    context.assign(result, mixed(context, expression(context, result.type.scalar, 1), telling));
  };
  const Expr own = copy_of(context, element(given.shapes, id));
  const Expr trips = context.declare_local('n', {kI32});
  context.assign(trips,
                 convert(compute("add", {wrapped_below(context, leaf(context, kU32), kMostCompared), word(1)}), kI32));
  add_counted_loop(context, {.form = guarded_loop_form(context), .start = constant(kI32, 0), .limit = trips},
                   kMostCompared, [&](const Expr& counter) {
                     const Expr other = copy_of(
                         context, element(given.shapes, compute("add", {counter, constant(kI32, kMostShapes)})));
                     maybe_add_filler(context, 20);
                     add_under(context, four_tests(context, predicate, shape, {own, other}), [&] {
                       add_result(counter);
                       context.append({Return{}});
                     });
                   });
  add_result(id);
  add_under(context, compute("eq", {id, word(context.rng.below(2))}), [&] {
    Intrinsic print = {&intrinsic_named("@printf")};
    for (int count = context.rng.between(1, 3); count > 0; --count) print.operands.push_back(read_any(context));
    context.append({std::move(print)});
  });
}

// Its first parameters are scalars that any value will do for.
Callee define_child(Context& context, const ShapeType& shape, Scalar result) {
  const Scalar real = shape.coordinates[0].type.scalar;
  const Function predicate = define_predicate(context, real);
  // As if pure: rules that write memory assume the kernel's grid.
  Callee child = {.heading = {.is_child = true}, .is_pure = true};
  add_scalar_parameter(context, child, word_type(context));
  add_scalar_parameter(context, child, real);
  if (context.rng.percent(40)) add_scalar_parameter(context, child, integer_type(context));
  const ChildParameters given = {
      add_private_parameter(context, child, {.type = {.record = shape.type.record, .pointer = Pointer::kConst}}),
      add_private_parameter(context, child, {.type = {kU32}}),
      add_private_parameter(context, child, {.type = {.scalar = result, .pointer = Pointer::kMutable}})};
  define_function(context, child, [&] {
    context.frame.function.inlining = Inlining::kDefault;
    add_child_body(context, predicate, shape, given);
  });
  return child;
}

Expr declare_input(Context& context, Type element, uint32_t extent) {
  return context.declare_global('b', {.type = array_of(std::move(element), extent),
                                      .storage = Storage::kBuffer,
                                      .is_const = true,
                                      .fill = {.seed = context.rng.next()}});
}

Expr declare_argument(Context& context, Scalar type, Word value) {
  return context.declare_global('u', {.type = {type}, .storage = Storage::kArgument, .fill = {.values = {value}}});
}

// The length of an item's run, from an array of where each run ends. Any contents will do.
Expr run_length(Context& context, const Expr& item, uint32_t items) {
  const Scalar type = word_type(context);
  const Expr ends = declare_input(context, {type}, items);
  const Expr has_previous = either_way_round(context, context.rng.pick({"gt", "gt", "ne"}), item, constant(kI32, 0));
  const Expr previous = element(ends, compute("sub", {item, constant(kI32, 1)}));
  const Expr start = new_variable(context, choose(has_previous, previous, constant(type, 0))).place;
  return convert(compute("sub", {element(ends, item), start}), kU32);
}

Expr held(Context& context, Expr value) {
  Expr place = context.declare_local('n', value.type);
  context.assign(place, std::move(value));
  return place;
}

// The shapes are shared; each launch has results of its own.
struct Work {
  Callee child;
  Expr shapes;
  Expr results;
  uint32_t items;
};

void add_launch(Context& context, const Work& work, const Expr& launch_number, const Expr& count) {
  Rng& rng = context.rng;
  const uint32_t size = rng.pick({2, 4, 8, 16, 32});
  const Expr threads = rng.percent(50) ? word(size) : declare_argument(context, kU32, size);
  const Expr rounded_up = compute("add", {count, compute("sub", {threads, word(1)})});
  const Expr blocks = context.has(Feature::kDivide) ? compute("div", {rounded_up, threads})
                                                    : compute("shr", {rounded_up, word(std::countr_zero(size))});
  std::vector<Expr> arguments = arguments_for(context, work.child);
  arguments.push_back(address_of(element(work.shapes, index_below(context, kMostShapes)), Pointer::kConst));
  arguments.push_back(count);
  arguments.push_back(
      address_of(element(work.results, compute("mul", {launch_number, word(kMostShapes)})), Pointer::kMutable));
  using enum ChildLaunch::Stream;
  const ChildLaunch::Stream stream = rng.pick({kDefault, kDefault, kDefault, kFireAndForget, kTail});
  context.append({ChildLaunch{call(work.child.heading, std::move(arguments)), blocks, threads, stream}});
}

void add_item(Context& context, const Work& work, const Expr& item) {
  Rng& rng = context.rng;
  const Expr groups = held(context, run_length(context, item, work.items));
  const Expr members = held(context, run_length(context, item, work.items));
  held(context, compute("mul", {groups, rng.percent(60) ? members : leaf(context, kU32)}));
  maybe_add_filler(context, 30);
  const Expr count = held(context, compute("add", {wrapped_below(context, members, kMostShapes), word(1)}));
  const Expr place = convert(item, kU32);
  const Expr is_busy = compute("eq", {compute("and", {place, word(kItemsApart - 1)}), word(rng.below(2 * kWarpSize))});
  const Expr launches = select(is_busy, wrapped_below(context, groups, kMostLaunchesAnItem + 1), word(0));
  add_counted_loop(context,
                   {.form = guarded_loop_form(context), .start = constant(kI32, 0), .limit = convert(launches, kI32)},
                   kMostLaunchesAnItem, [&](const Expr& counter) {
                     maybe_add_filler(context, 20);
                     const Expr busy_item = compute("shr", {place, word(std::countr_zero(kItemsApart))});
                     const Expr first = compute("mul", {busy_item, word(kMostLaunchesAnItem)});
                     add_launch(context, work, compute("add", {first, convert(counter, kU32)}), count);
                   });
}

}  // namespace

void add_child_launch_register_cap(Context& context) {
  Program& program = context.program;
  program.resident_blocks = 0;
  program.max_registers = kRegisterCap;
  const ShapeType shape = declare_shape(context, real_type(context));
  const Scalar result = integer_type(context);
  // Some threads make a second trip.
  const uint32_t items = program.shape.threads() + context.rng.between(1, kItemsApart);
  const uint32_t most_launches = (items + kItemsApart - 1) / kItemsApart * kMostLaunchesAnItem;
  const Work work = {define_child(context, shape, result),
                     declare_input(context, shape.type, 2 * kMostShapes + kMostCompared),
                     context.declare_global(
                         'g', {.type = array_of({result}, most_launches * kMostShapes), .storage = Storage::kBuffer}),
                     items};
  const Expr limit = declare_argument(context, kI32, items);
  // The two arrays of run ends are still to come.
  while (std::ranges::count_if(program.globals, is_kernel_parameter, &Variable::storage) + 2 < kParameters) {
    introduce_uniform_input(context);
    context.frame.objects.back().unread = true;
  }
  const auto no_other_launches = without(context, Feature::kChildLaunches);
  const Expr stride = compute("mul", {builtin(Builtin::kBlocks), builtin(Builtin::kBlockSize)});
  add_counted_loop(context,
                   {.form = guarded_loop_form(context),
                    .start = convert(thread_in_grid(), kI32),
                    .limit = limit,
                    .stride = convert(stride, kI32)},
                   items, [&](const Expr& item) { add_item(context, work, item); });
}

}  // namespace warpdiff::gen
