#pragma once

#include <optional>
#include <set>
#include <vector>

#include "corpus/triage/hit.h"
#include "corpus/triage/knowledge.h"

namespace warpdiff {

// Hits that wait to be examined, the least familiar first. It drops none. Not thread-safe.
class TriageQueue {
 public:
  void push(Hit hit, const Knowledge& knowledge);
  // None whose signature is being examined: it will be known soon. Nor a fault while another is, since reducing one
  // faults the GPU many times and may yield the cure of the next. Call `finish` for each that is given.
  std::optional<Hit> pop();
  void finish(const Hit& hit);

  [[nodiscard]] size_t size() const { return waiting_.size(); }

 private:
  struct Waiting {
    Hit hit;
    int familiarity = 0;  // How many known cases it may hold.
  };

  std::vector<Waiting> waiting_;
  std::set<Outcome> in_hand_;
};

}  // namespace warpdiff
