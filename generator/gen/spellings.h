#pragma once

#include "generator/gen/swarm.h"

namespace warpdiff::gen {

// Gives a finished program a few spellings of each feature that its swarm has, among those that change its code.
void draw_spellings(Program& program, const Swarm& swarm, Rng& rng);

}  // namespace warpdiff::gen
