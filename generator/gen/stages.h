#pragma once

#include "generator/gen/context.h"

// A large kernel is a row of stages. Each sees only a few values, so it costs the same however many came before.
namespace warpdiff::gen {

// Adds stages until the program has about `size` statements: the profile's skeleton, if it has one, and random ones.
void add_stages(Context& context, int size);

// Keeps out the features that would take the program past a limit on its memory, until the end of the C++ scope.
[[nodiscard]] Temporarily<FeatureSet> within_limits(Context& context);

}  // namespace warpdiff::gen
