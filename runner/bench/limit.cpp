#include "runner/bench/limit.h"

#include <atomic>

#include "corpus/stopwatch.h"
#include "runner/campaign/job_pool.h"

namespace warpdiff {

void CompileLog::add(const CompileRequest& request) {
  constexpr uint64_t kMostKeptBytes = uint64_t{128} << 20;
  const std::scoped_lock lock(mutex_);
  all_bytes_ += request.source.size();
  if (all_bytes_ > kMostKeptBytes) return;
  kept_bytes_ = all_bytes_;
  kept_.push_back(request);
}

double CompileLog::seconds_to_repeat(const CampaignOptions& options) const {
  if (kept_.empty()) return 0;
  std::atomic<size_t> next = 0;
  std::atomic<uint64_t> microseconds = 0;
  JobPool pool;
  pool.run(options.jobs, options.testbeds, [&](Harness& harness) {
    const Stopwatch spent;
    for (size_t index = next++; index < kept_.size() && !pool.is_dismissed(); index = next++) {
      harness.compiler().compile(kept_[index]);
    }
    microseconds += spent.microseconds();
  });
  return static_cast<double>(microseconds) / 1e6 * static_cast<double>(all_bytes_) / static_cast<double>(kept_bytes_);
}

}  // namespace warpdiff
