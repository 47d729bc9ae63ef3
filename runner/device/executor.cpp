#include "runner/device/executor.h"

#include <fmt/format.h>

#include <atomic>
#include <map>
#include <mutex>
#include <utility>

#include "runner/device/device_worker.h"
#include "runner/machine_error.h"
#include "runner/process/shared_memory.h"
#include "runner/process/worker.h"

namespace warpdiff {
namespace {

// Bounds whatever the driver leaks.
constexpr int kModulesPerWorker = 20'000;

// A kernel's time is measured together with copying its buffers and hashing them, at no less than 100 MB/s.
std::chrono::milliseconds time_allowed(const Launch& launch, const RunOptions& options) {
  size_t bytes = 0;
  for (const Argument& argument : launch.arguments) bytes += argument.size;
  return options.timeout + std::chrono::milliseconds(bytes / 100'000);
}

}  // namespace

std::string Gpu::label() const { return fmt::format("GPU {} ({}, GPU-{:.8})", index, name, uuid); }

GpuSurvey survey_gpus() {
  auto worker = std::make_shared<Worker>(kSurveyRole, "all");
  auto reply = worker->channel().receive(kWorkerStartLimit);
  if (!reply) return {.why_none = "no working NVIDIA driver: " + why_it_stopped(worker->finish())};
  auto survey = reply->next<GpuSurvey>();
  survey.process = std::move(worker);
  return survey;
}

class Executor::State {
 public:
  explicit State(Gpu gpu) : gpu_(std::move(gpu)) {}

  [[nodiscard]] uint64_t replacements() const { return std::max<uint64_t>(workers_started_, 1) - 1; }

  [[nodiscard]] std::unique_lock<std::mutex> vacate() {
    std::unique_lock lock(mutex_);
    dismiss_worker();
    return lock;
  }

  std::vector<RunResult> run(const Bytes& cubin, std::span<const Launch> launches, const RunOptions& options,
                             bool& has_run) {
    std::vector<RunResult> results;
    results.reserve(launches.size());
    std::optional<size_t> retried;
    const uint64_t failed_starts_before = failed_starts_;
    while (results.size() < launches.size()) {
      // Taken anew after each fault, so that a module full of hangs does not keep all other threads waiting.
      const std::scoped_lock lock(mutex_);
      if (!std::exchange(has_run, true)) dismiss_worker();
      // A start can take minutes to fail, and the threads that queued behind it need not each see for themselves.
      if (!worker_ && failed_starts_ >= failed_starts_before + 2) {
        throw MachineError(fmt::format("GPU {}: {}", gpu_.index, why_no_start_));
      }
      try {
        run_until_poisoned(cubin, launches.subspan(results.size()), options, results);
      } catch (const MachineError& error) {
        worker_.reset();
        if (retried == results.size()) throw MachineError(fmt::format("GPU {}: {}", gpu_.index, error.what()));
        retried = results.size();
      }
    }
    return results;
  }

 private:
  // Nothing was wrong with it, so its successor is no replacement.
  void dismiss_worker() {
    if (worker_) --workers_started_;
    worker_.reset();
  }

  void run_until_poisoned(const Bytes& cubin, std::span<const Launch> launches, const RunOptions& options,
                          std::vector<RunResult>& results) {
    if (++modules_ > kModulesPerWorker) worker_.reset();
    if (!worker_) start_worker();
    const size_t size = wire_size(options.want_outputs, cubin, launches);
    WireWriter(batches_.first(size).data()).write(options.want_outputs, cubin, launches);
    worker_->channel().send(size);
    for (const Launch& launch : launches) {
      results.push_back(next_result(time_allowed(launch, options)));
      if (poisons_context(results.back())) worker_.reset();
      if (!worker_) return;
    }
  }

  void start_worker() {
    worker_ = std::make_unique<Worker>(kExecuteRole, fmt::format("{}:{}", gpu_.index, gpu_.uuid), &batches_.file());
    ++workers_started_;
    modules_ = 0;
    if (worker_->channel().receive(kWorkerStartLimit)) return;
    why_no_start_ = why_it_stopped(worker_->finish());
    ++failed_starts_;
    throw MachineError(why_no_start_);
  }

  RunResult next_result(std::chrono::milliseconds timeout) {
    auto message = worker_->channel().receive(kWorkerStartLimit);
    if (!message) return result_of_death_while_loading();
    if (message->next<LaunchProgress>() == LaunchProgress::kDone) return message->next<RunResult>();
    message = worker_->channel().receive(timeout);
    if (message) {
      message->next<LaunchProgress>();
      return message->next<RunResult>();
    }
    if (worker_->channel().closed()) throw MachineError(why_it_stopped(worker_->finish()));
    return {.status = RunResult::kHung, .error = std::string(kHangError)};
  }

  RunResult result_of_death_while_loading() {
    const ProgramResult ending = worker_->finish();
    worker_.reset();
    if (!crashed(ending)) throw MachineError(why_it_stopped(ending));
    return {.status = RunResult::kLoadFailed, .error = how_it_ended(ending) + " in the driver"};
  }

  Gpu gpu_;
  std::atomic<uint64_t> workers_started_ = 0;
  std::atomic<uint64_t> failed_starts_ = 0;
  std::string why_no_start_;
  int modules_ = 0;  // Given to this worker.
  std::mutex mutex_;
  SharedMemory batches_{memory_file()};
  std::unique_ptr<Worker> worker_;
};

std::shared_ptr<Executor::State> Executor::state_for(const Gpu& gpu) {
  if (!gpu.admits_one_process()) return std::make_shared<State>(gpu);
  static std::mutex mutex;
  static std::map<int, std::weak_ptr<State>> by_index;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<State> state = by_index[gpu.index].lock();
  if (!state) by_index[gpu.index] = state = std::make_shared<State>(gpu);
  return state;
}

std::shared_ptr<void> Executor::make_way(const Gpu& gpu) {
  if (!gpu.admits_one_process()) return nullptr;
  const std::shared_ptr<State> state = state_for(gpu);
  return std::make_shared<std::pair<std::shared_ptr<State>, std::unique_lock<std::mutex>>>(state, state->vacate());
}

Executor::Executor(const Gpu& gpu) : state_(state_for(gpu)) {}

Executor::~Executor() = default;

uint64_t Executor::replacements() const { return state_->replacements(); }

std::vector<RunResult> Executor::run(const Bytes& cubin, std::span<const Launch> launches, RunOptions options) {
  return state_->run(cubin, launches, options, has_run_);
}

}  // namespace warpdiff
