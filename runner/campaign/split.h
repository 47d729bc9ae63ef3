#pragma once

#include <functional>
#include <span>

#include "runner/campaign/hunts.h"
#include "runner/campaign/turns.h"
#include "runner/campaign/yields.h"

namespace warpdiff {

// Programs that one thread has taken on.
struct Claim {
  const Hunt* hunt;
  const SourceInfo* source;
  uint64_t first = 0;
  uint64_t count = 0;
};

// Divides the cores that fuzz among the hunts, and each hunt's among its sources. Each gets its weight times its merit.
class Split {
 public:
  // How many times a hunt has been through all pairs of operations, such as 0.4.
  using PairPasses = std::function<double(const Hunt&)>;

  // The hunts and the yields must outlive this.
  Split(std::span<const Hunt> hunts, const Yields& yields);

  // Those that are furthest behind their shares. The claim has no positions yet.
  Claim choose(const PairPasses& pair_passes);
  // For one chosen batch.
  void charge(const Claim& claim, double seconds);
  // False, and it stays, if it is the last.
  bool withdraw(const Hunt& hunt);

  [[nodiscard]] Shares by_hunt() const;
  [[nodiscard]] Shares by_strategy() const;

 private:
  struct Entry {
    const Hunt* hunt;
    double pair_passes = 0;
    Turns turns = Turns(false);  // By unit.
  };

  [[nodiscard]] Shares by_unit(const Entry& entry) const;

  const Yields& yields_;
  std::map<std::string_view, Entry> entries_;
  Turns turns_ = Turns(true);  // A build whose tools do not work should say so at once.
};

}  // namespace warpdiff
