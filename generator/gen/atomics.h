#pragma once

#include "generator/gen/context.h"

namespace warpdiff::gen {

// One atomic operation on the tally.
void update_tally(Context& context, const Tally& tally);

}  // namespace warpdiff::gen
