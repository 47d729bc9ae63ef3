#pragma once

#include "generator/sweep/draft.h"

namespace warpdiff {

// Adds a test that reads a table at indices without a guard, which would keep the compiler from folding the arithmetic
// into the address. The inputs are picked to fit instead, mostly so that something overflows on the way.
void add_fitted_indices(Draft& draft);

}  // namespace warpdiff
