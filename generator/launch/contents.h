#pragma once

#include <span>
#include <vector>

#include "generator/emit/emit.h"
#include "generator/ir/program.h"
#include "generator/launch/launch.h"

namespace warpdiff {

// Every scalar of a constant or kernel parameter at launch, as Fill::values would list them.
std::vector<Word> initial_values(const Program& program, const Variable& variable);

// Such a list as the GPU holds it, with zeros for padding.
Bytes pack(const Program& program, const Variable& variable, std::span<const Word> values);

Launch launch_of(const Program& program, ModuleSlot slot = {});

}  // namespace warpdiff
