#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "corpus/triage/tracker.h"

namespace warpdiff {

struct Chore {
  enum class Kind : uint8_t {
    kRecheck,  // A lot of cases that this run has not tried.
    kStudy,    // One case whose bug cannot be held against others, or that has come apart from its finding.
  };

  Kind kind;
  std::vector<CaseRef> cases;
};

// What a run must do with the known cases before it can tell whether a bug is new. Each is given out once, and studies
// only after all rechecks. Not thread-safe.
class Chores {
 public:
  Chores(const Tracker& tracker, Setting setting) : tracker_(tracker), setting_(std::move(setting)) {}

  // Call `finish` for each that is given.
  std::optional<Chore> take();
  void finish() { --in_hand_; }
  // None waits and none is in hand.
  [[nodiscard]] bool are_done();

 private:
  void look_for_more();
  [[nodiscard]] std::vector<CaseRef> cases_to_study(const Bug& bug) const;

  const Tracker& tracker_;
  Setting setting_;
  std::shared_ptr<const Knowledge> looked_at_;
  std::vector<Chore> waiting_;  // The next is last.
  int in_hand_ = 0;
  Labels rechecked_;
  Labels studied_;
};

}  // namespace warpdiff
