#pragma once

#include "corpus/triage/cure_tree.h"

namespace warpdiff {

// Tries other operations in each place of the tree that the pattern was made from, and admits those that fail too.
Pattern with_other_operations(Pattern pattern, const CureTree& tree, const Specimen& reduced, Trial& trial);

}  // namespace warpdiff
