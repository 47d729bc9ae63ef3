#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <mutex>
#include <span>

#include "runner/harness/harness.h"

namespace warpdiff {

// Threads with a harness each, spread over the testbeds.
class JobPool {
 public:
  // Calls `tick` several times a second until all have returned, then throws the first exception of any of them.
  void run(int jobs, std::span<const Testbed> testbeds, const std::function<void(Harness&)>& work,
           const std::function<void()>& tick = {});

  // After an interrupt or an exception, everyone should return soon.
  [[nodiscard]] bool is_dismissed() const;

 private:
  void guard(const std::function<void()>& action);

  std::once_flag first_failure_;
  std::exception_ptr failure_;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace warpdiff
