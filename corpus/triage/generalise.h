#pragma once

#include "corpus/triage/cure_tree.h"

namespace warpdiff {

// Widens a cure tree into a pattern by trying other consumers, and other operations in each place.
Pattern generalise(const CureTree& tree, const Specimen& reduced, Remedy remedy, Trial& trial);

}  // namespace warpdiff
