#include "generator/gen/rules.h"

#include <algorithm>

#include "generator/gen/expressions.h"
#include "generator/gen/objects.h"

namespace warpdiff::gen {
namespace {

constexpr std::array kTopics = {assignment_rules, control_rules, loop_rules,       function_rules, shared_rules,
                                atomic_rules,     table_rules,   aggregate_rules,  pointer_rules,  warp_rules,
                                child_rules,      access_rules,  assumption_rules, copy_rules,     message_rules,
                                matrix_rules,     cluster_rules, spelling_rules};

struct WeightedRule {
  const Rule* rule;
  int weight;
};

// Applies one of the rules that `accepts` and that apply here. False if there is none.
bool apply_rule(Context& context, const std::function<bool(const Rule&)>& accepts) {
  std::vector<WeightedRule> candidates;
  for (const auto topic : kTopics) {
    for (const Rule& rule : topic()) {
      if (!context.has(rule.feature) || !accepts(rule) || !rule.applies(context)) continue;
      const int favour = context.swarm.favoured.has(rule.feature) ? 3 : 1;
      candidates.push_back({&rule, rule.weight * favour * context.swarm.liking_for(rule.name)});
    }
  }
  if (candidates.empty()) return false;
  context.rng.weighted(candidates, [](const WeightedRule& row) { return row.weight; }).rule->build(context);
  return true;
}

void end_objects(Context& context, size_t kept) {
  std::deque<Object>& objects = context.frame.objects;
  std::optional<Expr> digest;
  while (objects.size() > kept) {
    if (std::optional<Expr> value = unseen_value(context, objects.back())) {
      if (!is_integer(value->type.scalar) || bits_of(value->type.scalar) < 32) value = convert(*value, Scalar::kU32);
      digest = digest ? mixed(context, *digest, *value) : *value;
    }
    objects.pop_back();
  }
  if (digest) absorb(context, *digest);
}

}  // namespace

Temporarily<FeatureSet> without(Context& context, Feature feature) {
  FeatureSet features = context.swarm.features;
  features.remove(feature);
  return {context.swarm.features, features};
}

void add_statements(Context& context, int count) {
  const Temporarily limit(context.statement_limit, context.statements + std::max(count, 1));
  while (context.room() > 0) apply_rule(context, [&](const Rule& rule) { return rule.size <= context.room(); });
}

void show_feature(Context& context, Feature feature) {
  const Temporarily limit(context.statement_limit, context.statements + std::clamp(context.room(), 3, 10));
  if (apply_rule(context, [&](const Rule& rule) { return rule.feature == feature; })) return;
  std::vector<const Op*> rows;
  for (const Op& op : all_ops()) {
    if (context.swarm.permits(op) && features_of(op).has(feature)) rows.push_back(&op);
  }
  if (!rows.empty()) absorb(context, application(context, *context.rng.pick(rows), 2));
}

int inner_size(Context& context) { return context.rng.between(1, std::clamp(context.room() - 1, 1, 10)); }

Block nested(Context& context, Convergence convergence, const std::function<void()>& fill) {
  Frame& frame = context.frame;
  const Temporarily inner_block(frame.block, Block{});
  const Temporarily inner_flow(frame.convergence, std::move(convergence));
  const Temporarily deeper(frame.depth, frame.depth + 1);
  const size_t outer_objects = frame.objects.size();
  fill();
  end_objects(context, outer_objects);
  // What was written here is a value from outside to the next branch, and the latest value to the code after it.
  for (Object& object : frame.objects) object.written_at_depth = std::min(object.written_at_depth, frame.depth - 1);
  return std::move(frame.block);
}

Block nested_statements(Context& context, Convergence convergence, int count) {
  return nested(context, std::move(convergence), [&] { add_statements(context, count); });
}

void add_scoped(Context& context, const std::function<void()>& fill) {
  const size_t outer_objects = context.frame.objects.size();
  fill();
  end_objects(context, outer_objects);
}

void splice(Context& context, Block block) { std::ranges::move(block, std::back_inserter(context.frame.block)); }

}  // namespace warpdiff::gen
