#pragma once

#include <optional>
#include <set>
#include <vector>

#include "corpus/triage/hit.h"
#include "corpus/triage/knowledge.h"

namespace warpdiff {

// Hits that wait to be examined: first the small and unfamiliar, last those that generation would now leave out. It
// drops none. Not thread-safe.
class TriageQueue {
 public:
  void push(Hit hit, const Knowledge& knowledge);
  // None that is like one in hand, whose examination may explain it: one with that signature, another fault, or another
  // with the same unusual control flow. Those take long, and must not hold up the rest. Call `finish` for each.
  std::optional<Hit> pop(const Knowledge& knowledge);
  void finish(const Hit& hit);

  [[nodiscard]] size_t size() const { return waiting_.size(); }

 private:
  struct Waiting {
    Hit hit;
    Labels vocabulary;
    Labels kinds;
    size_t cost = 0;  // Grows with its size, and with how many known cases it may hold.
  };

  std::vector<Waiting> waiting_;
  Labels kinds_in_hand_;
};

}  // namespace warpdiff
