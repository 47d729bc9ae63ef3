#pragma once

#include <optional>

#include "runner/device/arena.h"
#include "runner/device/device_worker.h"
#include "runner/device/driver.h"

namespace warpdiff {

// A context on one GPU in this process, so for workers only. Whatever the driver reports that cannot be blamed on the
// module or on the launch is a MachineError.
class Launcher {
 public:
  explicit Launcher(int gpu);
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;

  // A module that does not load shows in the result of each launch.
  void load(const Bytes& cubin);
  void unload();

  // Nothing if the kernel is now running, and `finish` is due.
  std::optional<RunResult> start(const LaunchView& launch);
  RunResult finish(const LaunchView& launch, bool want_outputs);

 private:
  [[nodiscard]] RunResult load_failure(cuda::Result result) const;
  [[nodiscard]] RunResult run_failure(cuda::Result result) const;
  [[nodiscard]] std::optional<std::string> parameter_mismatch(cuda::Function function, const LaunchView& launch) const;
  std::optional<RunResult> fill_symbols(const LaunchView& launch);
  cuda::Result enqueue(cuda::Function function, const LaunchView& launch);
  [[nodiscard]] cuda::Result wait() const;
  [[nodiscard]] int32_t device_launch_error() const;

  Driver driver_;
  Arena arena_{driver_};
  cuda::Module module_ = nullptr;
  std::optional<cuda::Address> launch_error_;  // kLaunchErrorSymbol, if the running kernel has children.
  cuda::Result load_result_ = cuda::kSuccess;
};

}  // namespace warpdiff
