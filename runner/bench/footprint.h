#pragma once

#include <cstdint>
#include <functional>

namespace warpdiff {

struct Footprint {
  uint64_t peak_memory_bytes = 0;  // Proportional set size: a page that processes share counts once.
  double executor_cpu_seconds = 0;
};

// Does the work, and meanwhile looks at this process and its workers every few seconds.
Footprint footprint_of(const std::function<void()>& work);

}  // namespace warpdiff
