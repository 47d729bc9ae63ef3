#pragma once

#include "runner/campaign/yields.h"

namespace warpdiff {

// Divides the cores that fuzz among the hunts, by the new bugs that each has lately found for its time.
class BuildSplit {
 public:
  explicit BuildSplit(int jobs) : yields_(jobs) {}

  // The name must outlive this.
  void enter(std::string_view hunt, int weight);
  // False, and it stays, if it is the last.
  bool withdraw(std::string_view hunt);

  std::string_view choose() { return turns_.take(shares()); }
  // For one chosen batch.
  void charge(std::string_view hunt, double seconds);
  void credit_bug(std::string_view hunt) { yields_.add(hunt, 0, 1); }

  [[nodiscard]] Shares shares() const;

 private:
  Shares weights_;
  Yields yields_;
  Turns turns_;
};

}  // namespace warpdiff
