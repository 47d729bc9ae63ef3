#pragma once

#include "runner/harness/harness.h"

namespace warpdiff {

// Such as "the sign of a zero is wrong". Empty if there is nothing to say.
std::string symptom_seen(Harness& harness, const Program& program, const Neighbours& neighbours,
                         const Failure& failure);

}  // namespace warpdiff
