#pragma once

#include <span>
#include <vector>

#include "corpus/record/ledger.h"
#include "corpus/triage/backend.h"

namespace warpdiff {

// The cases in lots that each take about one compile.
std::vector<std::vector<CaseRef>> lots_of(std::span<const CaseRef> cases);

// What one lot of cases does here. One that cannot be built or run here gets no sighting.
std::vector<Sighting> recheck(std::span<const CaseRef> lot, const Backends& backends);

}  // namespace warpdiff
