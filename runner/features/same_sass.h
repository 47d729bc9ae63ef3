#pragma once

#include "runner/compile/cubin.h"

namespace warpdiff {

// Whether two cubins, perhaps for different architectures, apply the same instructions to the same values. Registers,
// order, and the way that constants and parameters are fetched may differ. Branch targets, and which predicate
// guards what, are not compared.
bool compute_alike(const Bytes& cubin, const Bytes& other);

}  // namespace warpdiff
