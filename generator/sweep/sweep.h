#pragma once

#include <vector>

#include "generator/gen/generate.h"
#include "generator/sweep/draft.h"

// Kernels of many short, independent chains of operations, each with an output slot of its own.
namespace warpdiff {

inline constexpr uint64_t kChainsInKernel = 96;
inline constexpr uint64_t kTriplesInKernel = 32;
inline constexpr uint64_t kTanglesInKernel = 12;

// One row's result as an operand of another.
struct Pair {
  const Op* producer;
  Socket consumer;
  Sides producer_sides;
  Sides consumer_sides;
};

// Every pair of rows in every operand position, once a pass. Nine passes give a pair every mix of sides.
class Sweep {
 public:
  explicit Sweep(const GenerationOptions& options);

  // Any index: pass number index / kernels_a_pass(). It depends on nothing but the arguments and the options.
  [[nodiscard]] Program kernel(uint64_t index, const FamiliesLeftOut& left_out = {}) const;
  // What the statements of that kernel hold, in order.
  [[nodiscard]] std::vector<Pair> pairs_in(uint64_t index) const;
  [[nodiscard]] uint64_t kernels_a_pass() const { return (pair_count_ + kChainsInKernel - 1) / kChainsInKernel; }
  [[nodiscard]] uint64_t pair_count() const { return pair_count_; }

 private:
  [[nodiscard]] Pair pair(uint64_t number, uint64_t pass) const;

  FeatureSet allowed_;
  Junctions junctions_;
  uint64_t pair_count_ = 0;
  uint64_t stride_ = 1;
};

// Chains and small trees of three to six operations, common ones most often; some under a branch, select, loop or call,
// and some in pairs that share values. A few kernels have only inputs that are the same throughout a block.
// The first kTriplesInKernel go through three classes of operations each. Consecutive kernels walk all such triples.
Program chain_kernel(uint64_t index, const GenerationOptions& options, const FamiliesLeftOut& left_out = {});

// Tangles: two to four variables, some of them constants at first, rewritten under nested branches and loops.
Program tangle_kernel(uint64_t index, const GenerationOptions& options, const FamiliesLeftOut& left_out = {});

}  // namespace warpdiff
