#include "generator/gen/atomics.h"

#include <algorithm>

#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/intrinsics.h"
#include "generator/gen/objects.h"
#include "generator/gen/rules.h"
#include "generator/gen/shared.h"

namespace warpdiff::gen {
namespace {

using enum Scalar;

Scalar type_of(const IntrinsicRow& row) { return row.parameters[0].value.type; }

bool compares(const IntrinsicRow& row) { return row.parameters.size() == 3; }

// A program with memory orders has them on most of its atomics.
const IntrinsicRow& pick_atomic(Context& context, Space space) {
  return pick_row(context, Role::kAtomic,
                  [=](const IntrinsicRow& row) { return is_for_one_thread(row) && can_use(row, space); });
}

// Equal operands give one answer in any order. A comparison is with zero, so that it succeeds now and then.
std::vector<Expr> fixed_operands(Context& context, const IntrinsicRow& row) {
  if (row.commutes) return {};
  const Scalar type = type_of(row);
  Expr value = context.rng.percent(50) ? constant(type, context.rng.between(1, 40)) : any_constant(context, type);
  if (compares(row)) return {constant(type, 0), value};
  return {value};
}

// Each block has its own stretch of the buffer, which keeps contention low and the results from saturating.
void accumulate_globally(Context& context) {
  const IntrinsicRow& row = pick_atomic(context, Space::kGlobal);
  const uint32_t count = context.rng.pick({1, 4, 16, 16});
  const Fill fill = compares(row) ? Fill{} : Fill{.seed = context.rng.next()};
  const Type type = array_of({type_of(row)}, count * context.program.shape.blocks);
  Accumulator accumulator = {
      .place = context.declare_global('g', {.type = type, .storage = Storage::kBuffer, .fill = fill}),
      .first = compute("mul", {builtin(Builtin::kBlock), word(count)}),
      .count = count,
      .row = &row,
      .fixed_operands = fixed_operands(context, row)};
  // A retry loop would not bear the whole grid on one address.
  const bool bears_grid = row.effects.scope == MemoryScope::kDevice && row.name != "@atomic_cas_mul";
  if (bears_grid && context.rng.percent(15)) accumulator.first = word(0);
  add_maybe_under_condition(context, [&] { update_accumulator(context, accumulator); });
  context.frame.accumulators.insert(context.frame.accumulators.begin(), std::move(accumulator));
}

void accumulate_in_shared(Context& context) {
  const IntrinsicRow& row = pick_atomic(context, Space::kShared);
  Object& shared = [&]() -> Object& {
    // An accumulator is a plain scalar or a plain list of them.
    FeatureSet plain = context.swarm.features;
    plain.remove(Feature::kVolatile);
    plain.remove(Feature::kArrays);
    const Temporarily features(context.swarm.features, plain);
    return context.chance(Feature::kBranches, 75) ? publish_small(context, type_of(row))
                                                  : publish_array(context, type_of(row));
  }();
  const Accumulator accumulator = {shared.place, word(0), std::max(shared.extent, 1U), &row,
                                   fixed_operands(context, row)};
  add_write_phase(context, shared, [&] {
    context.frame.accumulators.push_back(accumulator);
    add_maybe_under_condition(context, [&] { update_accumulator(context, accumulator); });
    if (context.rng.percent(50)) add_statements(context, (inner_size(context) + 1) / 2);
    context.frame.accumulators.pop_back();
  });
}

Want own_cell(const IntrinsicRow& row) {
  return {.type = Type{type_of(row)}, .writable = true, .addressable = true, .spaces = row.parameters[0].spaces};
}

RowTest has_own_cell(const Context& context) {
  return [&context](const IntrinsicRow& row) { return is_for_one_thread(row) && can_find(context, own_cell(row)); };
}

// No other thread touches the place, so the old contents have one answer too.
void update_own(Context& context, const IntrinsicRow& row) {
  std::vector<Expr> operands = {find_place(context, own_cell(row)).place};
  if (compares(row)) operands.push_back(select(condition(context), operands[0], constant(type_of(row), 0)));
  operands.push_back(expression(context, type_of(row), 1));
  for (const Expr& result : add_intrinsic(context, row, std::move(operands))) {
    context.introduce({.place = result, .writable = true, .unread = true});
  }
}

void update_new_cell(Context& context) {
  const IntrinsicRow& row = pick_atomic(context, Space::kGlobal);
  const uint32_t extent = context.rng.between(1, 2);
  const Variable cells = {
      .type = array_of({type_of(row)}, extent), .storage = Storage::kRow, .fill = {.seed = context.rng.next()}};
  context.introduce({.place = context.declare_global('g', cells),
                     .extent = extent,
                     .spaces = only(Space::kGlobal),
                     .writable = true,
                     .observed = true});
  update_own(context, row);
}

// One lane of each warp adds for it.
void accumulate_by_elected(Context& context) {
  const Expr sums = context.declare_global(
      'g', {.type = array_of({kU32}, context.program.shape.blocks), .storage = Storage::kBuffer});
  const Expr warp = compute("shr", {builtin(Builtin::kThread), word(5)});
  const Expr value = mixed(context, uniform_expression(context, kU32, 1), warp);
  const IntrinsicRow& row =
      pick_row(context, Role::kAtomic, [](const IntrinsicRow& one) { return !is_for_one_thread(one); });
  add_for_effect(context, row, {element(sums, builtin(Builtin::kBlock)), value});
}

constexpr auto kAtomicRules = std::to_array<Rule>({
    {"global accumulator", Feature::kAtomics, 7, 1, in_kernel, accumulate_globally},
    {"shared accumulator", Feature::kAtomics, 10, 5,
     [](const Context& context) { return in_whole_block(context) && context.has(Feature::kShared); },
     accumulate_in_shared},
    {"update accumulator", Feature::kAtomics, 12, 1,
     [](const Context& context) { return !context.frame.accumulators.empty(); },
     [](Context& context) { update_accumulator(context, context.rng.pick(context.frame.accumulators)); }},
    {"new own cell", Feature::kAtomics, 4, 2, in_kernel, update_new_cell},
    {"update own cell", Feature::kAtomics, 12, 1,
     [](const Context& context) {
       return has_row(context, Role::kAtomic, [&](const IntrinsicRow& row) {
         return row.feature == Feature::kAtomics && has_own_cell(context)(row);
       });
     },
     [](Context& context) { update_own(context, pick_row(context, Role::kAtomic, has_own_cell(context))); }},
    {"elected", Feature::kElect, 8, 1,
     [](const Context& context) { return in_kernel(context) && in_whole_warps(context); }, accumulate_by_elected},
});

}  // namespace

void update_accumulator(Context& context, const Accumulator& accumulator) {
  Intrinsic node = {accumulator.row, {accumulator.place}};
  node.operands.insert(node.operands.end(), accumulator.fixed_operands.begin(), accumulator.fixed_operands.end());
  const Scalar type = accumulator.place.type.scalar;
  if (!accumulator.place.type.is_scalar()) {
    Expr index = convert(index_below(context, accumulator.count), kU32);
    node.operands[0] =
        element(accumulator.place, accumulator.first == word(0) ? index : compute("add", {accumulator.first, index}));
  }
  if (accumulator.row->commutes) {
    const uint32_t draw = context.rng.below(100);
    // The compiler merges a warp's atomics where their operand is uniform.
    Expr value = draw < 10   ? constant(type, 1)
                 : draw < 25 ? uniform_expression(context, type, 1)
                             : expression(context, type);
    // Products with even factors soon reach zero.
    if (accumulator.row->name == "@atomic_cas_mul") value = compute("or", {value, constant(type, 1)});
    node.operands.push_back(std::move(value));
  }
  context.append({std::move(node)});
}

std::span<const Rule> atomic_rules() { return kAtomicRules; }

}  // namespace warpdiff::gen
