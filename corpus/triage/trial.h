#pragma once

#include <span>
#include <vector>

#include "corpus/patterns/avoid.h"
#include "corpus/stopwatch.h"
#include "corpus/triage/backend.h"

namespace warpdiff {

// Asks which programs show one failure. Known bugs are worked round first, so that an answer cannot drift to one of
// them. Hangs, faults and timeouts are rationed, because each stalls the GPU or a core. An unsteady failure gets
// several tries.
class Trial {
 public:
  Trial(const TriageBackend& backend, Failure failure, const Rate& rate, const PatternSet& known);

  // Once it should stop, both say no to everything.
  std::vector<bool> fails(std::span<const Specimen> specimens);
  std::vector<bool> passes(std::span<const Specimen> specimens);

  // In the build that the failing one is held against.
  [[nodiscard]] bool passes_in_contrast(const Specimen& specimen) const;

  [[nodiscard]] const Failure& failure() const { return failure_; }
  // Whether a failing program spoils the module that it is in.
  [[nodiscard]] bool is_dear() const { return failure_.outcome.verdict != Verdict::kMismatch; }
  [[nodiscard]] bool should_stop() const;

  [[nodiscard]] StillFails predicate();
  [[nodiscard]] ReductionLimits limits() const;

 private:
  std::vector<bool> where(std::span<const Specimen> specimens, const std::function<bool(const Outcome&)>& wanted);

  const TriageBackend& backend_;
  Failure failure_;
  Rate rate_;
  const PatternSet& known_;
  int ration_;
  Stopwatch spent_;
};

}  // namespace warpdiff
