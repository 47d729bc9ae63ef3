#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "generator/interp/stop.h"

namespace warpdiff::interp {

// Bounds a run twice over: a block's steps stand for its time on a GPU, and the work for the interpreter's own time.
class Fuel {
 public:
  void start_block() { steps_ = 0; }

  // Children may run one after another, so their times add up. The launching block does not wait for them.
  template <typename RunBlock>
  void run_child(uint32_t blocks, RunBlock run_block) {
    const uint64_t steps_of_parent = steps_;
    uint64_t longest = 0;
    for (uint32_t block = 0; block < blocks; ++block) {
      run_block(block);
      longest = std::max(longest, steps_);
    }
    steps_ = steps_of_parent;
    child_steps_ += longest;
    if (child_steps_ > kMostStepsInChildren) give_up("the children take", kMostStepsInChildren);
  }

  // A step is about one operation or memory access.
  void spend_steps(uint64_t steps, const Lanes& lanes) {
    steps_ += steps;
    if (steps_ > kMostStepsInBlock) give_up("a block takes", kMostStepsInBlock);
    spend_work(steps * (lanes.count() + kWorkToStartStep));
  }

  // A unit is about one step of one thread.
  void spend_work(uint64_t work) {
    work_ += work;
    if (work_ > kMostWork) give_up("all threads together take", kMostWork);
  }

 private:
  [[noreturn]] static void give_up(const std::string& who, uint64_t limit) {
    throw OutOfFuel(who + " more than " + std::to_string(limit) + " steps");
  }

  static constexpr uint64_t kMostStepsInBlock = 200'000;
  static constexpr uint64_t kMostStepsInChildren = 400'000;
  static constexpr uint64_t kMostWork = 160'000'000;
  static constexpr uint64_t kWorkToStartStep = 12;

  uint64_t steps_ = 0;
  uint64_t child_steps_ = 0;
  uint64_t work_ = 0;
};

}  // namespace warpdiff::interp
