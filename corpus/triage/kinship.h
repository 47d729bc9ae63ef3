#pragma once

#include "corpus/triage/bench.h"
#include "corpus/triage/catalog.h"

namespace warpdiff {

// The known bug of which a fresh finding, whose id is set, is another form; or null.
const KnownBug* find_kin(const Finding& finding, const Knowledge& knowledge, const Bench& bench);

}  // namespace warpdiff
