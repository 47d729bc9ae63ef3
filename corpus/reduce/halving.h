#pragma once

#include "corpus/reduce/reduce.h"

namespace warpdiff {

// Drops the spellings that the failure does not need.
Program with_needed_spellings(Program failing, const StillFails& still_fails, const ReductionLimits& limits);

// Takes halves away from a large program, then quarters, and so on, until it is small enough to list candidates for.
// It builds only the programs that it asks about, so its work follows the size where the failure needs little of it.
Program halved(Program failing, const StillFails& still_fails, const ReductionLimits& limits);

}  // namespace warpdiff
