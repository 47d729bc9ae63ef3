#include "generator/gen/atomics.h"

#include <algorithm>

#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/objects.h"
#include "generator/gen/rules.h"
#include "generator/gen/shared.h"

namespace warpdiff::gen {
namespace {

using enum Scalar;

struct TypedOp {
  const AtomicOp* op;
  Scalar type;
};

std::vector<TypedOp> typed_ops(const Context& context) {
  std::vector<TypedOp> rows;
  for (const AtomicOp& op : all_atomic_ops()) {
    for (const Scalar type : op.types) {
      if (context.swarm.has(type)) rows.push_back({&op, type});
    }
  }
  return rows;
}

bool compares(const AtomicOp& op) { return op.operand_count == 2; }

// Equal operands give one answer in any order. A comparison is with zero, so that it succeeds now and then.
std::vector<Expr> fixed_operands(Context& context, const TypedOp& row) {
  if (row.op->commutes) return {};
  Expr value =
      context.rng.percent(50) ? constant(row.type, context.rng.between(1, 40)) : any_constant(context, row.type);
  if (compares(*row.op)) return {constant(row.type, 0), value};
  return {value};
}

// Each block has its own stretch of the buffer, which keeps contention low and the results from saturating.
void accumulate_globally(Context& context) {
  const TypedOp row = context.rng.pick(typed_ops(context));
  const uint32_t count = context.rng.pick({1, 4, 16, 16});
  const Fill fill = compares(*row.op) ? Fill{} : Fill{.seed = context.rng.next()};
  const Type type = array_of({row.type}, count * context.program.shape.blocks);
  Accumulator accumulator = {
      .place = context.declare_global('g', {.type = type, .storage = Storage::kBuffer, .fill = fill}),
      .first = compute("mul", {builtin(Builtin::kBlock), word(count)}),
      .count = count,
      .op = row.op,
      .fixed_operands = fixed_operands(context, row)};
  // A retry loop would not bear the whole grid on one address.
  if (row.op->helper.empty() && context.rng.percent(15)) accumulator.first = word(0);
  add_maybe_under_condition(context, [&] { update_accumulator(context, accumulator); });
  context.frame.accumulators.insert(context.frame.accumulators.begin(), std::move(accumulator));
}

void accumulate_in_shared(Context& context) {
  const TypedOp row = context.rng.pick(typed_ops(context));
  Object& shared = [&]() -> Object& {
    // An accumulator is a plain scalar or a plain list of them.
    FeatureSet plain = context.swarm.features;
    plain.remove(Feature::kVolatile);
    plain.remove(Feature::kArrays);
    const Temporarily features(context.swarm.features, plain);
    return context.chance(Feature::kBranches, 75) ? publish_small(context, row.type) : publish_array(context, row.type);
  }();
  const Accumulator accumulator = {shared.place, word(0), std::max(shared.extent, 1U), row.op,
                                   fixed_operands(context, row)};
  add_write_phase(context, shared, [&] {
    context.frame.accumulators.push_back(accumulator);
    add_maybe_under_condition(context, [&] { update_accumulator(context, accumulator); });
    if (context.rng.percent(50)) add_statements(context, (inner_size(context) + 1) / 2);
    context.frame.accumulators.pop_back();
  });
}

Want own_cell(Scalar type) {
  return {.type = Type{type},
          .writable = true,
          .addressable = true,
          .spaces = static_cast<Spaces>(only(Space::kShared) | only(Space::kGlobal))};
}

std::vector<TypedOp> ops_on_own_cells(const Context& context) {
  std::vector<TypedOp> rows = typed_ops(context);
  std::erase_if(rows, [&](const TypedOp& row) { return !can_find(context, own_cell(row.type)); });
  return rows;
}

// No other thread touches the place, so the old contents have one answer too.
void update_own(Context& context, const TypedOp& row) {
  Atomic node = {row.op, find_place(context, own_cell(row.type)).place, {}};
  if (compares(*row.op)) node.operands.push_back(select(condition(context), node.place, constant(row.type, 0)));
  node.operands.push_back(expression(context, row.type, 1));
  const Expr result = context.declare_local('v', {row.type});
  node.result = result;
  context.append({std::move(node)});
  context.introduce({.place = result, .writable = true, .unread = true});
}

void update_new_cell(Context& context) {
  const TypedOp row = context.rng.pick(typed_ops(context));
  const uint32_t extent = context.rng.between(1, 2);
  const Variable cells = {
      .type = array_of({row.type}, extent), .storage = Storage::kRow, .fill = {.seed = context.rng.next()}};
  context.introduce({.place = context.declare_global('g', cells),
                     .extent = extent,
                     .spaces = only(Space::kGlobal),
                     .writable = true,
                     .observed = true});
  update_own(context, row);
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
     [](const Context& context) { return !ops_on_own_cells(context).empty(); },
     [](Context& context) { update_own(context, context.rng.pick(ops_on_own_cells(context))); }},
});

}  // namespace

void update_accumulator(Context& context, const Accumulator& accumulator) {
  Atomic node = {accumulator.op, accumulator.place, accumulator.fixed_operands};
  const Scalar type = accumulator.place.type.scalar;
  if (!accumulator.place.type.is_scalar()) {
    Expr index = convert(index_below(context, accumulator.count), kU32);
    node.place =
        element(accumulator.place, accumulator.first == word(0) ? index : compute("add", {accumulator.first, index}));
  }
  if (accumulator.op->commutes) {
    const uint32_t draw = context.rng.below(100);
    // The compiler merges a warp's atomics where their operand is uniform.
    Expr value = draw < 10   ? constant(type, 1)
                 : draw < 25 ? uniform_expression(context, type, 1)
                             : expression(context, type);
    // Products with even factors soon reach zero.
    if (accumulator.op->name == "cas_mul") value = compute("or", {value, constant(type, 1)});
    node.operands = {std::move(value)};
  }
  context.append({std::move(node)});
}

std::span<const Rule> atomic_rules() { return kAtomicRules; }

}  // namespace warpdiff::gen
