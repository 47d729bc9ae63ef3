#pragma once

#include "generator/ir/feature.h"

namespace warpdiff {

// The feature and all those without which generation cannot show it.
FeatureSet with_prerequisites(Feature feature);

}  // namespace warpdiff
