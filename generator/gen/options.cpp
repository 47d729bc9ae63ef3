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
  return has_usable_row || !has_rows;
}

// Why the feature cannot be generated, if it cannot.
std::optional<std::string> obstacle_to(const FeatureInfo& wanted, const FeatureSet& off, const Target& target) {
  if (off.has(wanted.feature)) return "is also switched off";
  const FeatureSet needed = with_prerequisites(wanted.feature);
  for (const FeatureInfo& row : kFeatures) {
    if (!needed.has(row.feature)) continue;
    if (off.has(row.feature)) return fmt::format("needs '{}', which is switched off", row.name);
    if (row.feature == Feature::kChildLaunches && !target.meets(kChildLaunchNeeds)) {
      return "needs a toolkit of CUDA 12 or later with nvJitLink and libcudadevrt.a";
    }
    if (!target_has(target, row.feature)) {
      return fmt::format("is not available for sm_{}{} with CUDA {}.{}", target.arch, target.is_specific ? "a" : "",
                         target.toolkit / 100, target.toolkit % 100);
    }
  }
  return std::nullopt;
}

}  // namespace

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

GenerationOptions generation_options(std::string_view profile, std::string_view features, Target target) {
  GenerationOptions options = {.target = target};
  if (!profile.empty()) options.profile = &row_named(all_profiles(), "profile", profile);
  const FeatureSwitches switches = parse_switches(features);
  for (const FeatureInfo& row : kFeatures) {
    const std::optional<std::string> obstacle = obstacle_to(row, switches.off, target);
    const bool required = switches.on.has(row.feature);
    if (required && obstacle) throw InputError(fmt::format("the required feature '{}' {}", row.name, *obstacle));
    if (required) options.required.add(row.feature);
    if (!obstacle && (required || row.by_default)) options.allowed.add(row.feature);
  }
  if (const auto needed = options.profile != nullptr ? options.profile->lacks(options.allowed) : std::nullopt) {
    throw InputError(
        fmt::format("the profile '{}' needs the feature '{}', which {}", profile, info(*needed).name,
                    switches.off.has(*needed) ? "is switched off" : *obstacle_to(info(*needed), switches.off, target)));
  }
  const bool has_children =
      options.required.has(Feature::kChildLaunches) || (options.profile != nullptr && options.profile->has_children());
  if (has_children && options.required.has(Feature::kDistributedShared)) {
    throw InputError("the required feature 'distributed-shared' cannot go with child launches");
  }
  return options;
}

}  // namespace warpdiff
