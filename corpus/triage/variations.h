#pragma once

#include <utility>
#include <vector>

#include "corpus/triage/cause.h"
#include "corpus/triage/trial.h"

namespace warpdiff {

// Variations on the reduced program, each with what it would prove by failing.
template <typename Lesson>
class Variations {
 public:
  void add(Program program, Lesson lesson) {
    if (auto specimen = specimen_of(std::move(program))) {
      specimens_.push_back(std::move(*specimen));
      lessons_.push_back(std::move(lesson));
    }
  }

  // Those that fail and that the pattern made from their lesson cures: any other has met another bug.
  template <typename PatternFor>
  std::vector<Lesson> lessons(Trial& trial, PatternFor pattern_for) const {
    const std::vector<bool> failed = trial.fails(specimens_);
    std::vector<Specimen> treated;
    std::vector<const Lesson*> suspects;
    for (size_t index = 0; index < specimens_.size(); ++index) {
      if (!failed[index]) continue;
      if (auto specimen = worked_round(specimens_[index], pattern_for(lessons_[index]))) {
        treated.push_back(std::move(*specimen));
        suspects.push_back(&lessons_[index]);
      }
    }
    const std::vector<bool> cured = trial.passes(treated);
    std::vector<Lesson> learnt;
    for (size_t index = 0; index < suspects.size(); ++index) {
      if (cured[index]) learnt.push_back(*suspects[index]);
    }
    return learnt;
  }

 private:
  std::vector<Specimen> specimens_;
  std::vector<Lesson> lessons_;
};

}  // namespace warpdiff
