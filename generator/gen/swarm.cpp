#include "generator/gen/swarm.h"

#include <algorithm>

#include "generator/gen/prerequisites.h"
#include "generator/gen/profiles.h"
#include "generator/ir/usage.h"

namespace warpdiff {
namespace {

constexpr int kCoreShare = 100;
constexpr int kFavouredPercent = 50;

uint64_t hash_name(uint64_t seed, std::string_view name) {
  for (const char letter : name) seed = seed * 131 + static_cast<uint8_t>(letter);
  return scramble(seed);
}

void draw_features(const GenerationOptions& options, const Profile& profile, Swarm& swarm, Rng& rng) {
  swarm.features.add(Feature::kCore);
  for (const FeatureInfo& row : kFeatures) {
    const int percent = options.required.has(row.feature) ? 100 : profile.percent_of(row.feature);
    if (percent == 0 && is_costly(row.feature)) continue;
    if (!rng.percent(percent) || !options.allowed.has(row.feature)) continue;
    swarm.features.add(with_prerequisites(row.feature));
    if (percent >= kFavouredPercent || rng.percent(25)) swarm.favoured.add(row.feature);
    if (percent == 100 || (percent < kFavouredPercent && rng.percent(50))) swarm.promised.add(row.feature);
  }
  // A kernel's register cap would not bind the functions of another file.
  if (options.required.has(Feature::kSeparateFiles) && !options.required.has(Feature::kRegisters)) {
    swarm.features.remove(Feature::kRegisters);
    swarm.promised.remove(Feature::kRegisters);
  }
  // CUDA's manuals do not say how clusters and the device runtime go together.
  for (const Feature feature : {Feature::kClusters, Feature::kDistributedShared}) {
    if (!swarm.has(Feature::kChildLaunches) || options.required.has(feature)) continue;
    swarm.features.remove(feature);
    swarm.promised.remove(feature);
  }
}

void draw_types(Swarm& swarm, Rng& rng) {
  for (const ScalarInfo& row : kScalars) {
    if (!swarm.features.has_all(features_of(row.scalar))) continue;
    int weight = rng.pick({1, 2, 4, 8});
    if (row.scalar == Scalar::kBool) weight = rng.pick({1, 1, 3});
    if (is_integer(row.scalar) && row.bits == 32) weight = rng.pick({6, 12, 20});
    if (row.is_float && swarm.favoured.has(Feature::kFloat)) weight *= 8;
    swarm.type_weights[static_cast<size_t>(row.scalar)] = weight;
  }
}

// Each feature gets a share of the draws that does not depend on how many rows it has.
void balance_features(std::vector<WeightedOp>& ops, Rng& rng) {
  constexpr size_t kCheapFeatures = index_of(Feature::kChildLaunches);  // The others have no rows.
  std::array<int64_t, kCheapFeatures> totals = {};
  for (const WeightedOp& row : ops) totals[index_of(row.op->feature)] += row.weight;
  std::array<int64_t, kCheapFeatures> shares = {};
  for (int64_t& share : shares) share = rng.pick({6, 12, 25, 50});
  shares[index_of(Feature::kCore)] = kCoreShare;
  shares[index_of(Feature::kDivide)] /= 3;  // Dear to compile.
  for (WeightedOp& row : ops) {
    const size_t feature = index_of(row.op->feature);
    row.weight = static_cast<int>(1 + row.weight * shares[feature] * 1000 / totals[feature]);
  }
}

void draw_ops(Swarm& swarm, Rng& rng) {
  const uint64_t family_seed = rng.next();
  const uint64_t kept_percent = rng.pick({25, 40, 60, 100});
  for (const Op& op : all_ops()) {
    if (!swarm.permits(op)) continue;
    const std::string_view family = op.family();
    // Every type has these two, so no type is left without rows.
    const bool is_basic = family == "select" || family == "cvt";
    const bool is_kept = hash_name(family_seed, family) % 100 < kept_percent;
    if (!is_kept && !is_basic) continue;
    const Scalar source = family == "select" || op.operands.empty() ? op.result : op.operands[0].type;
    int weight = op.weight * (is_kept ? swarm.liking_for(family) : 1) * swarm.type_weights[static_cast<size_t>(source)];
    if (family == "cvt") weight = 1 + weight / 2;
    swarm.ops.push_back({&op, weight});
  }
  balance_features(swarm.ops, rng);
  for (const WeightedOp& row : swarm.ops) swarm.ops_by_result[static_cast<size_t>(row.op->result)].push_back(row);
}

}  // namespace

bool Swarm::permits(const Op& op) const {
  return op.weight > 0 && has(op.feature) && target.meets(op.needs) && features.has_all(features_of(op));
}

bool Swarm::permits(const IntrinsicRow& row) const {
  return has(row.feature) && target.meets(row.needs) && features.has_all(features_of(row));
}

int Swarm::liking_for(std::string_view name) const {
  constexpr std::array kLikings = {1, 1, 2, 2, 3, 6};
  return kLikings[hash_name(taste, name) % kLikings.size()];
}

Swarm draw_swarm(const GenerationOptions& options, Rng& rng) {
  const auto share_of = [&](const Profile& row) {
    return row.has_children() || row.lacks(options.allowed) ? 0 : row.share;
  };
  const Profile& profile = options.profile != nullptr ? *options.profile : rng.weighted(all_profiles(), share_of);
  Swarm swarm = {.profile = &profile, .target = options.target, .taste = rng.next()};
  draw_features(options, profile, swarm, rng);
  draw_types(swarm, rng);
  draw_ops(swarm, rng);
  swarm.expression_depth = rng.between(profile.deepest_expression - 1, profile.deepest_expression);
  swarm.constant_percent = rng.pick({15, 30, 45});
  swarm.uniform_percent = rng.pick({5, 20, 45});
  swarm.mixing_percent = rng.pick({5, 20, 40});
  swarm.known_percent = rng.pick({10, 10, 40, 80});
  return swarm;
}

}  // namespace warpdiff
