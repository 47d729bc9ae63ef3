#pragma once

#include "runner/harness/harness.h"

namespace warpdiff {

// Runs each program's launch on the testbed's GPU, or moves the testbed to a like one that works. GpuLost if none does.
// Unless it is in bulk, a second GPU runs them too. A result that only one of the two gets wrong is then replaced by
// the right one and told of in `dissent`, so that no bad card can make or shape a finding.
std::vector<Observation> run_on_cards(Testbed& testbed, const Bytes& cubin, std::span<const Program* const> programs,
                                      std::span<const Launch> launches, const Watch& watch);

}  // namespace warpdiff
