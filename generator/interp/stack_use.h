#pragma once

#include <vector>

#include "generator/ir/program.h"

namespace warpdiff::interp {

// A generous estimate of a thread's stack in any build.
struct StackUse {
  std::vector<size_t> frame_bytes;  // For each function, the kernel last.
  size_t limit = 0;                 // For the frames that are open at once.
};

StackUse stack_use_of(const Program& program);

}  // namespace warpdiff::interp
