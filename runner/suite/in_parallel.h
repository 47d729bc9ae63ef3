#pragma once

#include <algorithm>

#include "runner/campaign/job_pool.h"

namespace warpdiff {

// Calls `work` once for each index below `count`, on up to `jobs` threads.
inline void in_parallel(size_t count, int jobs, std::span<const Testbed> testbeds,
                        const std::function<void(size_t, Harness&)>& work) {
  std::atomic<size_t> next = 0;
  JobPool pool;
  pool.run(static_cast<int>(std::min<size_t>(jobs, count)), testbeds, [&](Harness& harness) {
    for (size_t index = next++; index < count && !pool.is_dismissed(); index = next++) work(index, harness);
  });
}

}  // namespace warpdiff
