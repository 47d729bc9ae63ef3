#include "runner/campaign/fresh_page.h"

#include <fmt/format.h>

#include "reports/page.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

constexpr double kShortestIntervalSeconds = 15;
// The page of a large campaign is written less often, so that it costs under 1% of a core even while it grows.
constexpr double kIntervalInWritingTimes = 150;

}  // namespace

void FreshPage::refresh_if_due() {
  if (writing_.valid()) {
    if (writing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    interval_ = kIntervalInWritingTimes * writing_.get();
  }
  const std::chrono::duration<double> interval(std::max(interval_, kShortestIntervalSeconds));
  if (since_tried_.seconds() < interval.count()) return;
  since_tried_ = {};
  std::error_code missing;
  const fs::file_time_type written = fs::last_write_time(folder_.root() / kPageFile, missing);
  const bool has_another_run_done_it = !missing && fs::file_time_type::clock::now() - written < interval / 2;
  if (!has_another_run_done_it) writing_ = std::async(std::launch::async, [this] { return write(); });
}

void FreshPage::refresh_now() {
  if (writing_.valid()) writing_.wait();
  write();
}

double FreshPage::write() {
  const Stopwatch spent;
  try {
    write_own_page(folder_);
  } catch (const std::exception& error) {
    console_.say(fmt::format("{} is not up to date: {}", kPageFile, error.what()));
  }
  return spent.seconds();
}

}  // namespace warpdiff
