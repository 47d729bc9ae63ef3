#pragma once

#include <vector>

#include "corpus/triage/cure_tree.h"

namespace warpdiff {

// Looks in a straight-line program for a value that goes wrong under several kinds of consumer. That is tried on the
// witness's inputs alone: on others, the same value may meet another bug.
class CulpritSearch {
 public:
  CulpritSearch(const Program& reduced, const CureTree& tree, const Program& witness, Trial& trial);

  // The smallest such part of the tree, or null.
  const CureTree* under(const CureTree& tree, Remedy remedy);
  // The operations that were seen to go wrong on that part.
  [[nodiscard]] const Labels& failing_consumers() const { return failing_consumers_; }
  // Keeps only those stand-ins for the culprit that are culprits too. The others have failed under one consumer.
  void drop_lesser_stand_ins(const CureTree& culprit, Pattern& pattern);

 private:
  [[nodiscard]] Program computing(Expr value) const;
  // None unless they are of several kinds.
  Labels many_failing_consumers(const Expr& value, const Pattern& cure);

  const Program& witness_;
  Trial& trial_;
  std::vector<Expr> bystanders_;
  Labels failing_consumers_;
};

// Whether reduction had to leave dead code, or two outputs that share no value, where one wrong output would have done.
bool needs_bystander(const Program& reduced);

// The program with that value as its only output.
Program with_only_output(Program program, Expr value);

}  // namespace warpdiff
