#pragma once

#include "runner/compile/compile_worker.h"

namespace warpdiff {

// Links a relocatable cubin, or LTO IR if the flags say -lto. For workers only.
ToolOutput link(const ToolInput& input, int toolkit_version);

}  // namespace warpdiff
