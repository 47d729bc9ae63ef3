#include "runner/replay/patient_runner.h"

#include <fmt/format.h>

#include "runner/device/device_worker.h"

namespace warpdiff {
namespace {

constexpr int kPatience = 4;

bool has_timed_out(const FileRun& run) { return run.has_hung() && run.outcome.signature == kHangError; }

}  // namespace

FileRun PatientRunner::run(const Build& build) {
  FileRun run = subject_.run(build);
  if (!has_timed_out(run) || hanging_.contains(build.label())) return run;
  const auto limit = std::exchange(subject_.time_limit, kPatience * usual_limit_);
  run = subject_.run(build);
  if (has_timed_out(run)) {
    hanging_.insert(build.label());
    subject_.time_limit = limit;
  } else {
    note_ = fmt::format(
        "Build {} is slow, or the GPU is busy: a run passed the time limit of {} s, and ended when given more.\n",
        run.build_name(), std::chrono::duration<double>(usual_limit_).count());
  }
  return run;
}

}  // namespace warpdiff
