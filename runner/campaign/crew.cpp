#include "runner/campaign/crew.h"

#include <future>

#include "runner/campaign/interrupt.h"

namespace warpdiff {

void Crew::guard(const std::function<void()>& action) {
  try {
    action();
  } catch (...) {
    std::call_once(first_failure_, [this] { failure_ = std::current_exception(); });
    has_failed_ = true;
  }
}

void Crew::run(int jobs, std::span<const Rig> rigs, const std::function<void(Lab&)>& work,
               const std::function<void()>& tick) {
  std::vector<std::future<void>> members;
  members.reserve(jobs);
  for (int job = 0; job < jobs; ++job) {
    members.push_back(std::async(std::launch::async, [&, job] {
      guard([&] {
        Lab lab(rigs[job % rigs.size()]);
        work(lab);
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

bool Crew::is_dismissed() const { return has_failed_ || is_interrupted(); }

}  // namespace warpdiff
