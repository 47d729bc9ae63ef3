#pragma once

#include <string_view>

#include "generator/ir/program.h"

namespace warpdiff {

// The first ingredient of that seed class that the program lacks, or has out of order. Empty if it has them all.
std::string_view missing_ingredient(std::string_view seed_class, const Program& program);

}  // namespace warpdiff
