#pragma once

#include "generator/ir/program.h"

namespace warpdiff {

// Declares a local under a name that is still free.
Expr new_local(const Program& program, Function& function, const Type& type);

}  // namespace warpdiff
