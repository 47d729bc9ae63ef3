#pragma once

#include <cstdint>

#include "generator/interp/stop.h"

namespace warpdiff::interp {

// Bounds a run twice over: a block's steps stand for its time on a GPU, and the work for the interpreter's own time.
class Fuel {
 public:
  void start_block() { steps_ = 0; }

  // A step is about one operation or memory access.
  void spend_steps(uint64_t steps, const Lanes& lanes) {
    steps_ += steps;
    if (steps_ > kMostStepsInBlock) throw OutOfFuel("a block takes too many steps");
    spend_work(steps * (lanes.count() + kWorkToStartStep));
  }

  // A unit is about one step of one thread.
  void spend_work(uint64_t work) {
    work_ += work;
    if (work_ > kMostWork) throw OutOfFuel("the grid takes too many steps");
  }

 private:
  static constexpr uint64_t kMostStepsInBlock = 200'000;
  static constexpr uint64_t kMostWork = 160'000'000;
  static constexpr uint64_t kWorkToStartStep = 12;

  uint64_t steps_ = 0;
  uint64_t work_ = 0;
};

}  // namespace warpdiff::interp
