#pragma once

#include "runner/harness/harness.h"

namespace warpdiff {

// How a title ends: what a closer look tells of the failure, such as "; the sign of a zero is wrong". Mostly empty.
std::string symptom_suffix(Harness& harness, const Program& program, const Neighbours& neighbours,
                           const Failure& failure);

}  // namespace warpdiff
