#pragma once

#include <vector>

#include "runner/campaign/sources.h"
#include "runner/campaign/yields.h"

namespace warpdiff {

// Divides one hunt's cores among the strategies, by what each has lately yielded for its time.
class Split {
 public:
  // Without a GPU the pairs get no favour, since what they find is wrong code.
  Split(std::vector<const SourceInfo*> sources, int jobs, bool has_gpu, bool is_hunted = false);

  // The source that is furthest behind its share. `pairs_done` is the share of the sweep's first pass.
  const SourceInfo& choose(double pairs_done);
  // For one chosen batch.
  void charge(const SourceInfo& source, double seconds, size_t new_features);
  void credit_bug(std::string_view strategy);

  // By strategy.
  [[nodiscard]] Shares shares() const;

 private:
  [[nodiscard]] double share_of(const SourceInfo& source) const;

  std::vector<const SourceInfo*> sources_;
  bool has_gpu_;
  bool is_hunted_;
  bool is_first_pass_ = true;
  Yields yields_;
  Turns turns_;  // By unit.
};

}  // namespace warpdiff
