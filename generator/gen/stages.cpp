#include "generator/gen/stages.h"

#include <algorithm>

#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/objects.h"
#include "generator/gen/prerequisites.h"
#include "generator/gen/profiles.h"
#include "generator/gen/rules.h"
#include "generator/gen/skeletons/scaffold.h"
#include "generator/ir/layout.h"

namespace warpdiff::gen {
namespace {

// Each leaves room for what one more stage may take.
constexpr size_t kMostSharedBeforeStage = size_t{16} << 10;
constexpr size_t kMostConstantBeforeStage = size_t{16} << 10;
constexpr size_t kMostRecordsBeforeStage = 160;
constexpr size_t kMostGlobalsBeforeStage = 200;
constexpr ptrdiff_t kMostRecordParameters = 2;

constexpr int kMostHeld = 260;  // More than a thread has registers.
constexpr size_t kHeldInADigest = 8;
constexpr size_t kMostCalleesKept = 8;
constexpr size_t kMostAccumulatorsKept = 4;
constexpr int kSmallestSkeleton = 25;
constexpr int kMostForFullLoops = 500;

// A value that the compiler could take for uniform, though it is not.
void spoil_uniformity(Context& context, const Expr& place) {
  const Expr other = uniform_expression(context, place.type.scalar, 1);
  const Expr test = condition(context);
  if (context.has(Feature::kBranches)) return add_under(context, test, [&] { context.assign(place, other); });
  context.assign(place, select(test, other, place));
}

// Values that stay live across all stages, with their calls, barriers and branches.
std::vector<Object> hold_values(Context& context, int size) {
  const int most = std::min(size / (context.has(Feature::kRegisters) ? 4 : 3), kMostHeld);
  std::vector<Object> held(context.rng.percent(25) ? 4 : context.rng.between(most / 3, most));
  for (Object& value : held) {
    const Scalar type = context.chance(Feature::kInt64, 40) ? Scalar::kU64 : word_type(context);
    value = {.place = context.declare_local('r', {type}), .writable = true, .addressable = false, .observed = true};
    if (!context.rng.percent(context.swarm.uniform_percent)) {
      context.assign(value.place,
                     mixed(context, new_input(context.program, type, context.fill_seed), leaf(context, type)));
      continue;
    }
    context.assign(value.place, uniform_expression(context, type, context.rng.between(1, 2)));
    value.uniform = context.rng.percent(65);
    if (!value.uniform) spoil_uniformity(context, value.place);
  }
  return held;
}

// Starting from a late value keeps the compiler from folding them as they are loaded.
void release_values(Context& context, std::vector<Object> held) {
  context.rng.shuffle(held);
  const Expr digest = context.declare_local('v', {Scalar::kU32});
  context.assign(digest, leaf(context, Scalar::kU32));
  for (size_t first = 0; first < held.size(); first += kHeldInADigest) {
    Expr value = digest;
    for (const Object& each : std::span(held).subspan(first, std::min(kHeldInADigest, held.size() - first))) {
      Expr term = cast(each.place, Scalar::kU32);
      if (bits_of(each.place.type.scalar) == 64)
        term = compute("add", {std::move(term), cast(shifted("shr", each.place, 32), Scalar::kU32)});
      value = compute("xor", {compute("mul", {std::move(value), word(33)}), std::move(term)});
    }
    context.assign(digest, std::move(value));
    context.append(store_to_new_output(context.program, digest));
  }
}

void add_random_stage(Context& context) {
  const auto affordable = within_limits(context);
  // Fewer trips keep the whole within the interpreter's fuel.
  const Temporarily repeats(context.frame.repeats, context.statement_limit > kMostForFullLoops ? 4 : 1);
  new_variable(context, expression(context, any_type(context)));
  new_variable(context, new_input(context.program, word_type(context), context.fill_seed));
  const int count = std::min(context.room(), context.rng.between(8, 25));
  if (can_loop(context) && context.rng.percent(20))
    return add_uniform_loop(context, [&] { add_statements(context, count); });
  add_statements(context, count);
}

template <typename List>
void keep_last(List& list, size_t count) {
  if (list.size() > count) list.erase(list.begin(), list.end() - static_cast<ptrdiff_t>(count));
}

}  // namespace

Temporarily<FeatureSet> within_limits(Context& context) {
  using enum Feature;
  const Program& program = context.program;
  std::vector<Feature> spent;
  if (shared_bytes(program) > kMostSharedBeforeStage) spent.push_back(kShared);
  if (constant_bytes(program) > kMostConstantBeforeStage) spent.push_back(kTables);
  if (program.records.size() > kMostRecordsBeforeStage) spent.insert(spent.end(), {kStructs, kUnions});
  if (program.globals.size() > kMostGlobalsBeforeStage)
    spent.insert(spent.end(), {kShared, kTables, kStructs, kVectors, kAtomics, kMemoryViews, kCacheHints, kMemoryOrders,
                               kWideAtomics, kTensorCores});
  const auto is_record_parameter = [](const Variable& one) {
    return one.storage == Storage::kArgument && one.type.is_record();
  };
  if (std::ranges::count_if(program.globals, is_record_parameter) >= kMostRecordParameters)
    spent.push_back(kStructParameters);

  FeatureSet left = context.swarm.features;
  for (const Feature gone : spent) {
    for (const FeatureInfo& row : kFeatures) {
      if (left.has(row.feature) && with_prerequisites(row.feature).has(gone)) left.remove(row.feature);
    }
  }
  return {context.swarm.features, left};
}

void add_stages(Context& context, int size) {
  const std::vector<Object> held = hold_values(context, size);
  const int end = size - static_cast<int>(2 * held.size() / kHeldInADigest);
  const auto skeleton = context.swarm.profile->skeleton;
  for (bool is_first = true; is_first || context.statements < end; is_first = false) {
    const Temporarily limit(context.statement_limit, std::max(end, context.statements + 1));
    add_scoped(context, [&] {
      for (int count = 0; count < 3; ++count) context.introduce(context.rng.pick(held));
      const bool has_room = context.room() >= kSmallestSkeleton &&
                            shared_bytes(context.program) <= kMostSharedBeforeStage &&
                            context.program.globals.size() <= kMostGlobalsBeforeStage;
      if (skeleton == nullptr || (!is_first && (!has_room || context.rng.percent(50))))
        return add_random_stage(context);
      Scaffold scaffold(context, is_first || context.rng.percent(25));
      skeleton(context, scaffold);
    });
    context.append(store_to_new_output(context.program, read_any(context)));
    keep_last(context.callees, kMostCalleesKept);
    keep_last(context.frame.accumulators, kMostAccumulatorsKept);
  }
  release_values(context, held);
}

}  // namespace warpdiff::gen
