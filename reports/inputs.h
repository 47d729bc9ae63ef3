#pragma once

#include <string>

#include "reports/differences.h"

namespace warpdiff {

// The launch, and what each parameter and each table that the host fills holds, by name and in its own type.
std::string describe_inputs(const Program& program);

// Differences are stored as bits. This gives each value as a number, such as "-5" or "-0 (0x80000000)".
Differences in_own_types(Differences differences, const Program& program);

}  // namespace warpdiff
