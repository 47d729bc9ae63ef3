#pragma once

#include "generator/ir/program.h"

namespace warpdiff {

// How many of a valid program's count_statements() the outputs depend on, through data or control. An assignment that
// is overwritten or never read is dead. It knows no values: every branch may be taken, and `x & 0` depends on x.
size_t count_live_statements(const Program& program);

}  // namespace warpdiff
