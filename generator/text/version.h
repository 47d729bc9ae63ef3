#pragma once

#include "generator/ir/program.h"

namespace warpdiff::text {

// The ids of stored cases are hashes of their text, so what an older version could say is still written in it.
int oldest_version_for(const Program& program);

bool is_new_in_version_5(const Op& op);

}  // namespace warpdiff::text
