#pragma once

#include <string_view>

#include "generator/ir/feature.h"

namespace warpdiff {

struct FeatureSwitches {
  FeatureSet on;
  FeatureSet off;
};

// From --features ("+a,-b"). Throws InputError, listing the valid names.
FeatureSwitches parse_switches(std::string_view text);

}  // namespace warpdiff
