#pragma once

#include <chrono>
#include <cstdint>

namespace warpdiff {

// The time since it was made.
class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  [[nodiscard]] uint64_t milliseconds() const { return static_cast<uint64_t>(1000 * seconds()); }
  [[nodiscard]] uint64_t microseconds() const { return static_cast<uint64_t>(1e6 * seconds()); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace warpdiff
