#pragma once

#include "generator/gen/context.h"

namespace warpdiff::gen {

// Brings a new __constant__ table into scope.
Object& introduce_table(Context& context);
// Brings a run-time value into the kernel's scope that is the same for the whole block.
void introduce_uniform_input(Context& context);

}  // namespace warpdiff::gen
