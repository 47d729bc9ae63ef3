#include "runner/campaign/job_pool.h"

#include <future>

#include "runner/campaign/interrupt.h"

namespace warpdiff {

void JobPool::guard(const std::function<void()>& action) {
  try {
    action();
  } catch (...) {
    std::call_once(first_failure_, [this] { failure_ = std::current_exception(); });
    has_failed_ = true;
  }
}

void JobPool::run(int jobs, std::span<const Testbed> testbeds, const std::function<void(Harness&)>& work,
                  const std::function<void()>& tick) {
  std::vector<std::future<void>> members;
  members.reserve(jobs);
  for (int job = 0; job < jobs; ++job) {
    members.push_back(std::async(std::launch::async, [&, job] {
      guard([&] {
        Harness harness(testbeds[job % testbeds.size()]);
        work(harness);
      });
    }));
  }
  for (const std::future<void>& member : members) {
    while (member.wait_for(std::chrono::milliseconds(250)) != std::future_status::ready) {
      if (tick) guard(tick);
    }
  }
  if (failure_) std::rethrow_exception(failure_);
}

bool JobPool::is_dismissed() const { return has_failed_ || is_interrupted(); }

}  // namespace warpdiff
