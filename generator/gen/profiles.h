#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "generator/ir/feature.h"

namespace warpdiff {

namespace gen {
struct Context;
class Scaffold;
}  // namespace gen

struct FeatureChance {
  Feature feature;
  int percent;  // At 100, every program of the profile shows the feature.
};

// Such a feature slows all that is built or run with it, so a profile draws it only by listing it.
constexpr bool is_costly(Feature feature) { return feature >= Feature::kChildLaunches; }

// Its seeds take the profiles that have skeletons in turn.
inline constexpr std::string_view kLargeProfile = "large";

// A kind of program, as the chances that it draws each feature.
struct Profile {
  std::string_view name;
  std::string_view summary;
  int share;          // Its weight when no profile is named.
  int other_percent;  // For the features that are not listed.
  std::vector<FeatureChance> chances;
  int deepest_expression;
  // Only for a seed class: adds its ingredients, which need the features at 100.
  void (*recipe)(gen::Context&) = nullptr;
  // Only for a kernel with a shape; likewise.
  void (*skeleton)(gen::Context&, gen::Scaffold&) = nullptr;

  [[nodiscard]] int percent_of(Feature feature) const;
  [[nodiscard]] bool is_large() const { return skeleton != nullptr || name == kLargeProfile; }
  [[nodiscard]] bool has_children() const { return percent_of(Feature::kChildLaunches) > 0; }
  // A feature that it cannot do without and that is not among these, if there is one.
  [[nodiscard]] std::optional<Feature> lacks(const FeatureSet& allowed) const;
};

std::span<const Profile> all_profiles();
// Those with a skeleton that these features allow.
std::vector<const Profile*> skeleton_profiles(const FeatureSet& allowed);

}  // namespace warpdiff
