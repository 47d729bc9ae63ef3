#pragma once

#include "generator/gen/generate.h"

namespace warpdiff {

// Pairs of accesses to the same few bytes, each pair with bytes and an output of its own. A pass has every two kinds
// of access in every space, with every overlap and everything between them. Each pass draws other widths and
// qualifiers within a kind. A kernel depends only on its index and the options.
Program memory_kernel(uint64_t index, const GenerationOptions& options);
uint64_t memory_kernels_a_pass();

}  // namespace warpdiff
