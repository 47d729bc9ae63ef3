#pragma once

#include "runner/lab/lab.h"

namespace warpdiff {

// Empty if the program does not compile.
Fingerprint fingerprint_of(Lab& lab, Program program, const BuildMode& mode);

}  // namespace warpdiff
