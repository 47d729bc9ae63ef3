#pragma once

#include <atomic>
#include <vector>

#include "generator/ir/program.h"

namespace warpdiff {

// About how many operations the compiler has to handle, once calls are inlined and counted loops unrolled.
double compile_cost(const Program& program);

// Guesses, for far less than a compile, how much a program would show for its cost: by how seldom its operations and
// their pairs have been compiled. Thread-safe.
class Novelty {
 public:
  [[nodiscard]] double of(const Program& program) const;
  void note(const Program& program);

 private:
  static constexpr size_t kSlots = size_t{1} << 20;

  std::vector<std::atomic<uint32_t>> seen_ = std::vector<std::atomic<uint32_t>>(kSlots);
};

}  // namespace warpdiff
