#pragma once

#include "runner/ptx/listing.h"

namespace warpdiff {

// Without the functions, variables, labels, registers and empty blocks that nothing uses. The kernel of that name
// stays; with no name, all kernels do.
PtxListing without_unused_names(PtxListing listing, std::string_view kernel);

// Without what is never reached, and what has no part in any effect.
PtxListing without_dead_code(PtxListing listing);

}  // namespace warpdiff
