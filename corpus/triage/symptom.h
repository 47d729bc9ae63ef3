#pragma once

#include <string>

#include "generator/ir/program.h"
#include "generator/launch/launch.h"

namespace warpdiff {

// What all the wrong values of a run have in common, such as "the sign of a zero is wrong". Mostly empty.
// The program is one with a right answer.
std::string symptom_of(const Program& program, const Outputs& actual);

}  // namespace warpdiff
