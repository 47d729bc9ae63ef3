#pragma once

#include "generator/text/text.h"
#include "runner/testing/scratch.h"

namespace warpdiff {

// It launches the child `fill` into all three streams, prints, and has a cap of 32 registers.
inline constexpr const char* kChildrenSample = "generator/text/testdata/children.wd";

inline Program children_sample() { return parse(file_text(kChildrenSample), kChildrenSample); }

}  // namespace warpdiff
