#pragma once

#include <set>

#include "corpus/triage/cure_tree.h"

namespace warpdiff {

// The smallest part of a straight-line program's cure tree whose value goes wrong under several kinds of consumer.
// That is tried on the witness's inputs alone: on others, the same value may meet another bug.
const CureTree* find_culprit(const CureTree& tree, const Program& reduced, const std::set<const Expr*>& curing,
                             const Program& witness, Remedy remedy, Trial& trial);

// The program with that value as its only output.
Program with_only_output(Program program, Expr value);

}  // namespace warpdiff
