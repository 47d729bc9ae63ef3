#pragma once

#include "generator/ir/program.h"

namespace warpdiff {

// Rows take their values from so few seeds, so that most of them need to be drawn only once.
inline constexpr uint32_t kRowSeeds = 4;

// Makes some inputs meet the constants that the program compares with. Boundary values need no such help.
void aim_inputs(Program& program);

}  // namespace warpdiff
