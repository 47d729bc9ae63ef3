#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runner/device/run_job.h"

namespace warpdiff {

// As the driver numbers them.
enum class ComputeMode : uint8_t { kDefault = 0, kProhibited = 2, kExclusiveProcess = 3 };

struct Gpu {
  int index = 0;
  std::string name;
  int arch = 0;           // 90 for sm_90.
  std::string uuid = {};  // In hex. Unlike the index, it is the same in every process.
  ComputeMode compute_mode = ComputeMode::kDefault;
  bool is_under_mps = false;

  // Under MPS the one process is its server, which takes many clients.
  [[nodiscard]] bool admits_one_process() const {
    return compute_mode == ComputeMode::kExclusiveProcess && !is_under_mps;
  }
  [[nodiscard]] bool is_mig_instance() const { return name.find(" MIG ") != std::string::npos; }
  // "GPU 1 (NVIDIA H100, GPU-5d3a7e10)": the last is how its line in `nvidia-smi -L` goes on.
  [[nodiscard]] std::string label() const;
};

struct GpuSurvey {
  std::vector<Gpu> gpus;
  std::string driver;    // "580.65.06 (CUDA 13.0)", or empty.
  int cuda_version = 0;  // 1300 for 13.0. The driver cannot load cubins of a later major version.
  std::string why_none;  // Set when there are no GPUs.
  // It has started the driver, and made no context. While it lives, other processes start the driver sooner.
  std::shared_ptr<void> process = {};
};

GpuSurvey survey_gpus();

// One GPU, driven by a worker process that starts on first use and is replaced after a fault or a hang. Thread-safe.
// If the GPU admits one process, all its executors share that, and each has it replaced before its own first run.
class Executor {
 public:
  explicit Executor(int index) : Executor(Gpu{index}) {}
  // Finds it by its UUID, because the driver numbers the others anew when a GPU vanishes.
  explicit Executor(const Gpu& gpu);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  ~Executor();

  // One result for each launch, whatever became of those before it. The module is loaded once for all of them, so a
  // launch sees what earlier ones left in __device__ variables. MachineError if the GPU is missing, lost or full.
  std::vector<RunResult> run(const Bytes& cubin, std::span<const Launch> launches, RunOptions options = {});

  // How often its process was replaced.
  [[nodiscard]] uint64_t replacements() const;

  // Whoever starts another program on the GPU holds this meanwhile. If the GPU admits one process, executors wait.
  [[nodiscard]] static std::shared_ptr<void> make_way(const Gpu& gpu);

 private:
  class State;
  static std::shared_ptr<State> state_for(const Gpu& gpu);

  std::shared_ptr<State> state_;
  bool has_run_ = false;  // Under the state's lock.
};

}  // namespace warpdiff
