#pragma once

#include "generator/gen/context.h"

namespace warpdiff::gen {

// One atomic operation on the accumulator.
void update_accumulator(Context& context, const Accumulator& accumulator);

}  // namespace warpdiff::gen
