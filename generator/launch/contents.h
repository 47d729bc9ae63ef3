#pragma once

#include <vector>

#include "generator/emit/emit.h"
#include "generator/ir/program.h"
#include "generator/launch/launch.h"

namespace warpdiff {

// Every scalar of a constant or kernel parameter at launch, as Fill::values would list them.
std::vector<Word> initial_values(const Program& program, const Variable& variable);

Launch launch_of(const Program& program, ModuleSlot slot = {});

}  // namespace warpdiff
