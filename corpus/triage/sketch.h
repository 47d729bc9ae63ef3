#pragma once

#include <string>
#include <vector>

#include "generator/ir/expr.h"

namespace warpdiff {

// The expression in C++ for a title, such as "min(min(-a, b), c)": with letters for variables, opcodes for inline PTX,
// and without the casts that only keep it defined. The whole comes first, and each further one has letters for more
// of its parts. There is none for a mere variable or constant.
std::vector<std::string> sketches_of(const Expr& expr);

}  // namespace warpdiff
