#pragma once

#include <map>
#include <vector>

#include "generator/ir/program.h"
#include "generator/rng.h"

namespace warpdiff {

inline constexpr Shape kSweepShape = {.blocks = 32, .block = {128, 1, 1}};

// A kernel of chains while it is written.
class Draft {
 public:
  Draft(uint64_t seed, const FeatureSet& allowed) : rng(seed), allowed(allowed) {}

  // One of a few slots that all chains share, each in turn, so that the operands of one chain differ. An output may
  // alias an input, so every chain loads afresh and no subexpression gets a second user.
  Expr input(Scalar type);
  // The row on these values, each converted and guarded as its operand needs.
  Expr apply(const Op& op, std::vector<Expr> values);
  void store(Expr value);

  Rng rng;
  FeatureSet allowed;
  Program program = {.shape = kSweepShape};

 private:
  struct Slots {
    std::vector<Expr> places;
    size_t taken = 0;
  };
  std::map<Scalar, Slots> inputs_;
};

}  // namespace warpdiff
