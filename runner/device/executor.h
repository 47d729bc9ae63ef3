#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runner/device/run_job.h"

namespace warpdiff {

struct Gpu {
  int index = 0;
  std::string name;
  int arch = 0;  // 90 for sm_90.
};

struct GpuSurvey {
  std::vector<Gpu> gpus;
  std::string driver;    // "580.65.06 (CUDA 13.0)", or empty.
  int cuda_version = 0;  // 1300 for 13.0. The driver cannot load cubins of a later major version.
  std::string why_none;  // Set when there are no GPUs.
};

GpuSurvey survey_gpus();

// One GPU, driven by a worker process that starts on first use and is replaced after a fault or a hang. Thread-safe.
class Executor {
 public:
  explicit Executor(int gpu);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  ~Executor();

  // One result for each launch, whatever became of those before it. The module is loaded once for all of them, so a
  // launch sees what earlier ones left in __device__ variables. MachineError if the GPU is missing, lost or full.
  std::vector<RunResult> run(const Bytes& cubin, std::span<const Launch> launches, RunOptions options = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace warpdiff
