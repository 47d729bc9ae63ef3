#pragma once

#include "generator/interp/races.h"

// Races between the kernel and its children, and among the children. A tail launch runs after all else; any other
// child runs at once, where it is launched. That is one legal schedule, and these checks cover the others.
namespace warpdiff::interp {

struct Origin {
  Lane lane = 0;       // The launching thread, in the block that is running.
  uint32_t queue = 0;  // Equal for children that run in the order of their launches.
  bool is_tail = false;
};

// The accesses to one location of global memory by all grids.
class FamilyHistory {
 public:
  explicit FamilyHistory(const History& by_kernel) : by_kernel_(&by_kernel) {}

  // Every child so far may still be running.
  [[nodiscard]] bool admits_kernel(Access access) const {
    return Usage(by_children_).admit(kBeforeTail, kKernel, access);
  }

  // A child is ordered after just what its launching thread is ordered after. Records the access.
  [[nodiscard]] bool admit_child(const RaceDetector& kernel, const Origin& origin, Access access) {
    if (origin.is_tail) return by_children_.admit(kInTail, origin.queue, access);
    return kernel.permits(*by_kernel_, true, origin.lane, access) &&
           by_children_.admit(kBeforeTail, origin.queue, access);
  }

 private:
  static constexpr uint32_t kBeforeTail = 1;
  static constexpr uint32_t kInTail = 2;
  static constexpr uint32_t kKernel = uint32_t{1} << 31;  // No queue has this number.

  const History* by_kernel_;
  Usage by_children_;
};

}  // namespace warpdiff::interp
