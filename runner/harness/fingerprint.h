#pragma once

#include "runner/harness/harness.h"

namespace warpdiff {

// Empty if the program does not compile.
Fingerprint fingerprint_of(Harness& harness, Program program, const BuildMode& mode);

}  // namespace warpdiff
