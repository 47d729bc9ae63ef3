#pragma once

#include <algorithm>

#include "runner/campaign/crew.h"

namespace warpdiff {

// Calls `work` once for each index below `count`, on up to `jobs` threads.
inline void in_parallel(size_t count, int jobs, std::span<const Rig> rigs,
                        const std::function<void(size_t, Lab&)>& work) {
  std::atomic<size_t> next = 0;
  Crew crew;
  crew.run(static_cast<int>(std::min<size_t>(jobs, count)), rigs, [&](Lab& lab) {
    for (size_t index = next++; index < count && !crew.is_dismissed(); index = next++) work(index, lab);
  });
}

}  // namespace warpdiff
