#pragma once

#include "corpus/triage/cure_tree.h"

namespace warpdiff {

// Widens a cure tree into a pattern by trying other consumers, and other operations in each place.
Pattern generalise(const CureTree& tree, const Specimen& reduced, Remedy remedy, Trial& trial);

// For a pattern that blames a value under any consumer: the program with that value as its only output.
std::optional<Program> culprit_alone(const Program& reduced, const Pattern& pattern);

}  // namespace warpdiff
