#pragma once

#include <optional>
#include <set>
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

// The values of a program at which one remedy cures it, and the program with the remedy at each.
struct CuringValues {
  std::set<const Expr*> values;
  std::vector<Program> twins;
};

CuringValues try_every_value(const Specimen& reduced, Remedy remedy, Trial& trial);

// Nothing if no operand of any operation cures.
std::optional<CureTree> cure_tree_of(const Program& reduced, const std::set<const Expr*>& curing);

// The tree as it stands, cut at one edge that cures.
PatternNode pattern_tree(const CureTree& tree);

// The same, cut at its result.
PatternNode pattern_tree_cut_at_root(const CureTree& tree);

// The expressions of a program that any value could replace, in an order that a copy shares.
std::vector<const Expr*> values_of(const Program& program);

}  // namespace warpdiff
