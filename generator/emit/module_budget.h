#pragma once

#include "generator/ir/program.h"

namespace warpdiff {

// Decides which valid programs can share a module. Each compiles alone, but they draw on the same constant memory,
// and a kernel that calls through a pointer is charged for the shared memory of other programs' pointer targets.
// It also gets a copy of each, so compile time grows with the square of such kernels.
class ModuleBudget {
 public:
  // False, and nothing changes, if the program would overfill the module. The first always fits.
  bool try_add(const Program& program);

 private:
  size_t constant_bytes_ = 0;
  size_t pooled_shared_bytes_ = 0;
  int indirect_callers_ = 0;
};

}  // namespace warpdiff
