#pragma once

#include "runner/compile/cubin.h"

namespace warpdiff {

// Whether two cubins, perhaps for different architectures, apply the same instructions to the same values. Registers,
// order, and the way that constants and parameters are fetched may differ. Not compared are branch targets, which
// predicate guards what, which parameter is fetched, and the operands of unknown instructions.
bool compute_alike(const Bytes& cubin, const Bytes& other);

}  // namespace warpdiff
