#pragma once

#include <optional>
#include <vector>

#include "corpus/triage/catalog.h"
#include "corpus/triage/hit.h"

namespace warpdiff {

// Hits that wait to be examined, the least familiar first. Not thread-safe.
class TriageQueue {
 public:
  explicit TriageQueue(size_t capacity) : capacity_(capacity) {}

  // If the queue is full, drops and returns the most familiar hit, which may be this one.
  std::optional<Hit> push(Hit hit, const Knowledge& knowledge);
  std::optional<Hit> pop();

  // Makes the hits that look like this form of a bug more familiar.
  void note(const KnownBug& form);

  [[nodiscard]] size_t size() const { return waiting_.size(); }

 private:
  struct Waiting {
    Hit hit;
    Labels vocabulary;
    int familiarity = 0;  // How many known forms it may hold.
  };

  static int forms_in(const Waiting& waiting, const KnownBug& bug);
  Hit take(std::vector<Waiting>::iterator waiting);

  size_t capacity_;
  std::vector<Waiting> waiting_;
};

}  // namespace warpdiff
