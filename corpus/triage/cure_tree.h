#pragma once

#include <optional>
#include <vector>

#include "corpus/patterns/pattern.h"
#include "corpus/triage/trial.h"

namespace warpdiff {

// The connected operations of a program between which an opaque value cures its failure.
struct CureTree {
  const Expr* expr = nullptr;  // In the reduced program.
  std::vector<CureTree> operands = {};
  bool cures = false;  // On the edge to its parent.
  int twin = 0;
};

// Tries the remedy at every value. Nothing if no operand of any operation cures.
std::optional<CureTree> find_cure_tree(const Specimen& reduced, Remedy remedy, Trial& trial);

// The tree as it stands, cut at one edge that cures.
PatternNode pattern_tree(const CureTree& tree);

// The same, cut at its result.
PatternNode pattern_tree_cut_at_root(const CureTree& tree);

// The expressions of a program that any value could replace, in an order that a copy shares.
std::vector<const Expr*> values_of(const Program& program);

}  // namespace warpdiff
