#pragma once

#include "generator/intrinsics/table.h"

namespace warpdiff::intrinsics {

// The live mbarrier in that cell, after checking the lane's access to it.
interp::PhasedBarrier& mbarrier_at(Invocation& call, const Region& cell, Access access);
interp::PhasedBarrier::Party party_at(const Invocation& call, const Region& cell);

}  // namespace warpdiff::intrinsics
