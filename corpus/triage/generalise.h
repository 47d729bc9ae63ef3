#pragma once

#include "corpus/triage/cure_tree.h"

namespace warpdiff {

// An operation with another row of the same widths in its place.
Expr with_row(Expr applied, const Op& row);

// Tries other operations in each place of the tree that the pattern was made from, and admits those that fail too.
Pattern with_other_operations(Pattern pattern, const CureTree& tree, const Specimen& reduced, Trial& trial);

}  // namespace warpdiff
