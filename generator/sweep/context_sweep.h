#pragma once

#include <vector>

#include "generator/sweep/contexts.h"

namespace warpdiff {

// Every operand of every row in every context, once a pass. Three passes give each every kind of sides, and each pass
// draws other constants.
class ContextSweep {
 public:
  explicit ContextSweep(const GenerationOptions& options);

  struct Visit {
    const SweepContext* context;
    Placement placement;
  };

  // Any index: pass number index / kernels_a_pass(). It depends on nothing but the arguments and the options.
  [[nodiscard]] Program kernel(uint64_t index, const FamiliesLeftOut& left_out = {}) const;
  // What that kernel holds, in the order of its outputs.
  [[nodiscard]] std::vector<Visit> visits_in(uint64_t index) const;
  [[nodiscard]] uint64_t kernels_a_pass() const;

 private:
  [[nodiscard]] uint64_t visit_count() const { return sockets_.size() * contexts_.size(); }

  FeatureSet allowed_;
  std::vector<Socket> sockets_;
  std::vector<const SweepContext*> contexts_;
};

}  // namespace warpdiff
