#include <fmt/format.h>

#include <algorithm>

#include "generator/gen/generate.h"
#include "generator/gen/prerequisites.h"
#include "generator/gen/profiles.h"
#include "generator/gen/switches.h"
#include "generator/input_error.h"
#include "generator/ir/usage.h"

namespace warpdiff {
namespace {

template <typename Rows>
const auto& row_named(const Rows& rows, std::string_view kind, std::string_view name) {
  if (const auto* row = find_named(rows, name)) return *row;
  std::vector<std::string_view> names;
  names.reserve(rows.size());
  for (const auto& row : rows) names.push_back(row.name);
  throw InputError(fmt::format("unknown {} '{}'; the {}s are {}", kind, name, kind, fmt::join(names, ", ")));
}

// A feature that consists of table rows needs one that the target has.
bool target_has(const Target& target, Feature feature) {
  bool has_rows = false;
  bool has_usable_row = false;
  const auto look_through = [&](const auto& rows) {
    for (const auto& row : rows) {
      has_rows |= row.feature == feature;
      has_usable_row |= row.feature == feature && target.meets(row.needs);
    }
  };
  look_through(all_ops());
  look_through(kSpaceOps);
  look_through(all_intrinsics());
  if (feature == Feature::kGridConstants) return target.meets(kGridConstantNeeds);
  if (feature == Feature::kLibraries) return target.meets(kLibraryNeeds);
  return has_usable_row || !has_rows;
}

// The driver cannot work out the stack of such a program, and a large kernel would overflow the fixed one.
bool has_fixed_stack(Feature feature) {
  return feature == Feature::kRecursion || feature == Feature::kFunctionPointers || feature == Feature::kChildLaunches;
}

// Why the feature cannot be generated, if it cannot.
std::optional<std::string> obstacle_to(const FeatureInfo& wanted, const FeatureSet& off,
                                       const GenerationOptions& options) {
  const Target& target = options.target;
  const bool is_large = options.usual_size() > kLargestSmallSize;
  if (off.has(wanted.feature)) return "is also switched off";
  const FeatureSet needed = with_prerequisites(wanted.feature);
  for (const FeatureInfo& row : kFeatures) {
    if (!needed.has(row.feature)) continue;
    if (off.has(row.feature)) return fmt::format("needs '{}', which is switched off", row.name);
    if (row.feature == Feature::kChildLaunches && !target.meets(kChildLaunchNeeds)) {
      return "needs a toolkit of CUDA 12 or later with nvJitLink and libcudadevrt.a";
    }
    if (row.feature == Feature::kLibraries && !target.has_headers)
      return "needs CUDA's headers, which the toolkit lacks";
    if (is_large && has_fixed_stack(row.feature))
      return fmt::format("needs a small stack, so programs of at most {} statements", kLargestSmallSize);
    if (!target_has(target, row.feature)) {
      return fmt::format("is not available for sm_{}{} with CUDA {}.{}", target.arch, target.is_specific ? "a" : "",
                         target.toolkit / 100, target.toolkit % 100);
    }
  }
  return std::nullopt;
}

}  // namespace

int GenerationOptions::usual_size() const {
  constexpr int kUsualSmallSize = 22;
  constexpr int kUsualLargeSize = 200;
  if (size > 0) return size;
  return profile != nullptr && profile->is_large() ? kUsualLargeSize : kUsualSmallSize;
}

FeatureSwitches parse_switches(std::string_view text) {
  FeatureSwitches switches;
  for (size_t start = 0; !text.empty() && start <= text.size();) {
    const std::string_view item = text.substr(start, text.find(',', start) - start);
    if (!item.starts_with('+') && !item.starts_with('-')) {
      throw InputError(fmt::format("--features takes a list like +shared,-float, but '{}' has no + or -", item));
    }
    (item[0] == '+' ? switches.on : switches.off).add(row_named(kFeatures, "feature", item.substr(1)).feature);
    start += item.size() + 1;
  }
  if (switches.off.has(Feature::kCore)) throw InputError("the feature 'core' cannot be switched off");
  return switches;
}

std::optional<GenerationOptions> with_profile(GenerationOptions options, std::string_view profile) {
  options.profile = &row_named(all_profiles(), "profile", profile);
  for (const FeatureInfo& row : kFeatures) {
    if (options.usual_size() <= kLargestSmallSize || !has_fixed_stack(row.feature)) continue;
    if (options.required.has(row.feature)) return std::nullopt;
    options.allowed.remove(row.feature);
  }
  return options.profile->lacks(options.allowed) ? std::nullopt : std::optional(options);
}

GenerationOptions generation_options(std::string_view profile, std::string_view features, Target target, int size) {
  GenerationOptions options = {.target = target, .size = size};
  if (!profile.empty()) options.profile = &row_named(all_profiles(), "profile", profile);
  const FeatureSwitches switches = parse_switches(features);
  for (const FeatureInfo& row : kFeatures) {
    const std::optional<std::string> obstacle = obstacle_to(row, switches.off, options);
    const bool required = switches.on.has(row.feature);
    if (required && obstacle) throw InputError(fmt::format("the required feature '{}' {}", row.name, *obstacle));
    if (required) options.required.add(row.feature);
    if (!obstacle && (required || row.by_default)) options.allowed.add(row.feature);
  }
  if (const auto needed = options.profile != nullptr ? options.profile->lacks(options.allowed) : std::nullopt) {
    throw InputError(fmt::format(
        "the profile '{}' needs the feature '{}', which {}", profile, info(*needed).name,
        switches.off.has(*needed) ? "is switched off" : *obstacle_to(info(*needed), switches.off, options)));
  }
  const bool has_children =
      options.required.has(Feature::kChildLaunches) || (options.profile != nullptr && options.profile->has_children());
  if (has_children && options.required.has(Feature::kDistributedShared)) {
    throw InputError("the required feature 'distributed-shared' cannot go with child launches");
  }
  return options;
}

}  // namespace warpdiff
