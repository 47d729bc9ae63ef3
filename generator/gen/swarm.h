#pragma once

#include <array>
#include <vector>

#include "generator/gen/generate.h"
#include "generator/rng.h"

namespace warpdiff {

struct WeightedOp {
  const Op* op;
  int weight;
};

// What one program is made of. Leaving most things out makes the rest meet far more often than an even mix would.
struct Swarm {
  const Profile* profile = nullptr;
  FeatureSet features;
  FeatureSet favoured;  // Their rules weigh more.
  FeatureSet promised;  // The program must show them.
  Target target;
  std::array<int, kScalars.size()> type_weights = {};
  std::vector<WeightedOp> ops;
  std::array<std::vector<WeightedOp>, kScalars.size()> ops_by_result;
  uint64_t taste = 0;  // Seeds the weights of statement rules and idioms.
  int expression_depth = 2;
  int constant_percent = 25;  // Of operands.
  int uniform_percent = 20;   // Of conditions, indices and trip counts.
  int known_percent = 10;     // Of operands of intrinsics: those that are constant or uniform.
  int mixing_percent = 20;    // Of assignments: those that keep some of the old value without need.

  [[nodiscard]] bool has(Feature feature) const { return features.has(feature); }
  [[nodiscard]] bool has(Scalar type) const { return type_weights[static_cast<size_t>(type)] > 0; }
  [[nodiscard]] bool permits(const Op& op) const;
  [[nodiscard]] bool permits(const IntrinsicRow& row) const;
  // From 1 to 6: how much this program likes the thing of that name.
  [[nodiscard]] int liking_for(std::string_view name) const;
};

Swarm draw_swarm(const GenerationOptions& options, Rng& rng);

}  // namespace warpdiff
