#include "runner/compile/worker_pool.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <utility>

#include "corpus/failure.h"
#include "runner/compile/diagnosis.h"
#include "runner/machine_error.h"
#include "runner/process/crash_site.h"
#include "runner/process/worker.h"

namespace warpdiff {
namespace {

// Bounds whatever NVRTC leaks or carries from one compile to the next.
constexpr int kCompilesPerWorker = 400;
constexpr uint64_t kLargestIdleWorker = uint64_t{1} << 30;
// A campaign goes back and forth between -G and unoptimised PTX.
constexpr ptrdiff_t kMostTaintedWorkers = 2;

class PastMemoryCap : public OutOfMemory {
 public:
  using OutOfMemory::OutOfMemory;
};

// Memory is watched from outside, because a compiler that is refused some may crash, and that would pass for a bug.
std::optional<WireReader> await_reply(Worker& worker, const CompileRequest& request) {
  constexpr std::chrono::milliseconds kSlice(250);
  for (auto left = request.timeout; left.count() > 0 && !worker.channel().closed(); left -= kSlice) {
    if (auto reply = worker.channel().receive(std::min(left, kSlice))) return reply;
    if (worker.resident_bytes() > request.memory_cap) {
      throw PastMemoryCap(fmt::format("a compile needs more than {} MiB of memory", request.memory_cap >> 20));
    }
  }
  return std::nullopt;
}

Diagnosis diagnose_unless_out_of_memory(const std::string& log) {
  Diagnosis diagnosis = diagnose(log);
  if (diagnosis.cause == Diagnosis::Cause::kMemory) throw OutOfMemory("out of memory");
  return diagnosis;
}

CompileResult failure_from(std::string log, const std::string& signature_if_silent) {
  auto [cause, stage, signature, has_aborted] = diagnose_unless_out_of_memory(log);
  return {.status = cause == Diagnosis::Cause::kSource ? CompileResult::kRejected : CompileResult::kInternalError,
          .log = std::move(log),
          .signature = signature.empty() ? signature_if_silent : signature,
          .stage = std::move(stage),
          .has_aborted = has_aborted};
}

CompileResult result_of(ToolOutput output, Artifact wanted, const Worker& worker) {
  if (wanted == Artifact::kPtx ? output.ptx.empty() : output.binary.empty()) {
    // LLVM's verifier says what is wrong on stderr, and not in the log.
    return failure_from(worker.errors() + output.log, std::string(kNoMessage));
  }
  return {.cubin = std::move(output.binary),
          .ptx = std::move(output.ptx),
          .log = std::move(output.log),
          .lowered_names = std::move(output.lowered_names)};
}

CompileResult result_of(const ProgramResult& ending) {
  if (ending.timed_out) return {.status = CompileResult::kTimedOut, .log = ending.errors, .signature = "timeout"};
  if (crashed(ending)) {
    return {.status = CompileResult::kCrashed,
            .log = ending.errors,
            .signature = crash_signature(ending),
            .stage = diagnose_unless_out_of_memory(ending.errors).stage};
  }
  if (ending.signal == SIGKILL) throw OutOfMemory(why_it_stopped(ending));
  if (ending.signal != 0 || ending.exit_status == kWorkerGaveUp) throw MachineError(why_it_stopped(ending));
  return failure_from(ending.errors, how_it_ended(ending));  // NVRTC 12.0 exits on some errors.
}

}  // namespace

WorkerPool::WorkerPool(Toolkit toolkit) : toolkit_(std::move(toolkit)) {}
WorkerPool::WorkerPool(WorkerPool&&) noexcept = default;
WorkerPool& WorkerPool::operator=(WorkerPool&&) noexcept = default;
WorkerPool::~WorkerPool() = default;

WorkerPool::Slot& WorkerPool::slot_for(const std::string& taint) {
  if (const auto own = std::ranges::find(slots_, taint, &Slot::taint); own != slots_.end()) {
    std::rotate(own, own + 1, slots_.end());
    return slots_.back();
  }
  const auto is_tainted = [](const Slot& slot) { return !slot.taint.empty(); };
  if (!taint.empty() && std::ranges::count_if(slots_, is_tainted) == kMostTaintedWorkers) {
    const auto oldest = std::ranges::find_if(slots_, is_tainted);
    if (oldest->worker) ++events_["compile workers recycled"];
    slots_.erase(oldest);
  }
  return slots_.emplace_back(Slot{taint});
}

CompileResult WorkerPool::run(const ToolInput& input, const std::string& taint, const CompileRequest& request) {
  Slot& slot = slot_for(taint);
  for (bool is_retry = false;; is_retry = true) {
    try {
      return run_in(slot, input, request);
    } catch (const MachineError& error) {
      slot = {taint};
      const bool is_runaway = request.is_generated && dynamic_cast<const PastMemoryCap*>(&error) != nullptr;
      ++events_[is_runaway ? "compile workers crashed or stuck" : "compile workers killed or out of memory"];
      if (is_runaway) {
        return {.status = CompileResult::kInternalError, .log = error.what(), .signature = std::string(kRunawayMemory)};
      }
      if (!is_retry) continue;
      const std::string message = fmt::format("NVRTC {} cannot work: {}", toolkit_.name(), error.what());
      if (dynamic_cast<const OutOfMemory*>(&error) != nullptr) throw OutOfMemory(message);
      throw MachineError(message);
    }
  }
}

CompileResult WorkerPool::run_in(Slot& slot, const ToolInput& input, const CompileRequest& request) {
  if (!slot.worker) {
    slot.worker = std::make_unique<Worker>(kCompileRole, toolkit_.nvrtc);
    if (!slot.worker->channel().receive(kWorkerStartLimit)) throw MachineError(why_it_stopped(slot.worker->finish()));
  }
  slot.worker->channel().send(input);
  auto reply = await_reply(*slot.worker, request);
  CompileResult result =
      reply ? result_of(reply->next<ToolOutput>(), input.output, *slot.worker) : result_of(slot.worker->finish());
  const bool has_failed = !reply || result.has_aborted;
  if (has_failed || ++slot.compiles == kCompilesPerWorker || slot.worker->resident_bytes() > kLargestIdleWorker) {
    ++events_[!reply       ? "compile workers crashed or stuck"
              : has_failed ? "compile workers stopped by an internal error"
                           : "compile workers recycled"];
    slot = {slot.taint};
  }
  return result;
}

}  // namespace warpdiff
