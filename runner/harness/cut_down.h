#pragma once

#include "corpus/triage/hit.h"
#include "runner/harness/harness.h"

// What makes a hit smaller for a few compiles, before it is reduced.
namespace warpdiff {

// Slices a wrong value down to the outputs that are wrong, if it survives that. False if it is not wrong alone.
bool cut_down(Hit& hit, const Outputs& expected, Harness& harness);

// Gives the hit the fewest of these neighbours that it needs; none if it does not fail even beside them all.
void keep_needed(Neighbours neighbours, Hit& hit, Harness& harness);

}  // namespace warpdiff
