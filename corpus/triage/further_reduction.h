#pragma once

#include "corpus/patterns/pattern.h"
#include "corpus/triage/trial.h"

namespace warpdiff {

// A hit's reduction steers round the known bugs, so it stops short of them: a known bug in a new spelling stays in that
// spelling, with other bugs' workarounds in it. This goes on without steering. What keeps it from slipping to another
// bug is the program's own cure, which must go on curing it. The trial must know no patterns.
Program reduce_further(const Specimen& reduced, const Pattern& cure, Trial& trial);

}  // namespace warpdiff
