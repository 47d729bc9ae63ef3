#pragma once

#include <algorithm>
#include <atomic>

#include "corpus/stopwatch.h"
#include "runner/campaign/campaign.h"
#include "runner/campaign/job_pool.h"

namespace warpdiff {

// The time and the programs that this process may still spend. Thread-safe.
class Allowance {
 public:
  Allowance(const CampaignOptions& options, const JobPool& pool, double earlier_seconds)
      : pool_(pool),
        seconds_(options.seconds),
        earlier_seconds_(earlier_seconds),
        programs_left_(options.programs.value_or(UINT64_MAX)) {}

  [[nodiscard]] double run_seconds() const { return run_time_.seconds(); }
  // On the campaign's clock, which goes on from the furthest that any run has got.
  [[nodiscard]] double now() const { return earlier_seconds_ + run_seconds(); }

  [[nodiscard]] bool is_past_limit_by(double seconds) const { return seconds_ && run_seconds() >= *seconds_ + seconds; }
  [[nodiscard]] bool must_stop(double grace) const { return pool_.is_dismissed() || is_past_limit_by(grace); }
  [[nodiscard]] bool has_programs_left() const { return !is_past_limit_by(0) && programs_left_ > 0; }

  // Grants as many as are left.
  uint64_t reserve(uint64_t programs) {
    for (uint64_t left = programs_left_;;) {
      const uint64_t granted = std::min(programs, left);
      if (programs_left_.compare_exchange_weak(left, left - granted)) return granted;
    }
  }
  void refund(uint64_t programs) { programs_left_ += programs; }

 private:
  const JobPool& pool_;
  std::optional<double> seconds_;
  double earlier_seconds_;
  Stopwatch run_time_;
  std::atomic<uint64_t> programs_left_;
};

}  // namespace warpdiff
