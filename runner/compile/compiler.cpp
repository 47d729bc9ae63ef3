#include "runner/compile/compiler.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <utility>

#include "corpus/failure.h"
#include "generator/input_error.h"
#include "runner/compile/compile_worker.h"
#include "runner/compile/diagnosis.h"
#include "runner/compile/nvjitlink.h"
#include "runner/machine_error.h"
#include "runner/process/crash_site.h"
#include "runner/process/worker.h"

namespace warpdiff {
namespace {

// Bounds whatever NVRTC leaks or carries from one compile to the next.
constexpr int kCompilesPerWorker = 400;
constexpr uint64_t kLargestIdleWorker = uint64_t{1} << 30;

// Memory is watched from outside, because a compiler that is refused some may crash, and that would pass for a bug.
std::optional<WireReader> await_reply(Worker& worker, const CompileRequest& request) {
  constexpr std::chrono::milliseconds kSlice(250);
  for (auto left = request.timeout; left.count() > 0 && !worker.channel().closed(); left -= kSlice) {
    if (auto reply = worker.channel().receive(std::min(left, kSlice))) return reply;
    if (worker.resident_bytes() > request.memory_cap) {
      throw OutOfMemory(fmt::format("a compile needs more than {} MiB of memory", request.memory_cap >> 20));
    }
  }
  return std::nullopt;
}

NvrtcInput input_for(const CompileRequest& request, const Toolkit& toolkit, int arch) {
  std::vector<std::string> flags = nvrtc_flags(*request.mode, toolkit, arch, request.linkage);
  if (!request.minimal) std::erase(flags, kMinimalFlag);
  if (std::ranges::count(request.extra_flags, "--fmad=true") > 0) std::erase(flags, "--fmad=false");
  if (request.ptx_only)
    std::ranges::replace(flags, fmt::format("-arch=sm_{}", arch), fmt::format("-arch=compute_{}", arch));
  flags.insert(flags.end(), request.extra_flags.begin(), request.extra_flags.end());
  return {.source = request.source,
          .file_name = request.file_name,
          .flags = std::move(flags),
          .headers = request.headers,
          .name_expressions = request.name_expressions,
          .want_ptx = request.want_ptx || request.ptx_only,
          .linker = request.links() ? toolkit.linker() : "",
          .arch = arch};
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

CompileResult result_of(NvrtcOutput output, bool ptx_only, const Worker& worker) {
  if (ptx_only ? output.ptx.empty() : output.cubin.empty()) {
    // LLVM's verifier says what is wrong on stderr, and not in the log.
    return failure_from(worker.errors() + output.log, std::string(kNoMessage));
  }
  return {.cubin = std::move(output.cubin),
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

Compiler::Compiler(Toolkit toolkit, int arch) : toolkit_(std::move(toolkit)), arch_(arch) {
  if (toolkit_.supports(arch)) return;
  throw InputError(fmt::format("NVRTC {} cannot build for sm_{}; it has sm_{}", toolkit_.name(), arch,
                               fmt::join(toolkit_.archs, ", sm_")));
}

Compiler::Compiler(Compiler&&) noexcept = default;
Compiler& Compiler::operator=(Compiler&&) noexcept = default;
Compiler::~Compiler() = default;

CompileResult Compiler::compile(const CompileRequest& request) {
  const BuildMode& mode = *request.mode;
  if (!can_build(toolkit_, mode)) {
    throw MachineError(fmt::format("NVRTC {} cannot make the build {}: {}", toolkit_.name(), mode.name,
                                   mode.links ? toolkit_.linker().string() + " is missing" : "it is too old"));
  }
  if (mode.taints && std::exchange(tainted_by_, &mode) != &mode && tainted_.worker) {
    ++events_["compile workers recycled"];
    tainted_ = {};
  }
  Slot& slot = mode.taints ? tainted_ : clean_;
  for (bool is_retry = false;; is_retry = true) {
    try {
      return compile_in(slot, request);
    } catch (const MachineError& error) {
      slot = {};
      ++events_["compile workers killed or out of memory"];
      if (!is_retry) continue;
      const std::string message = fmt::format("NVRTC {} cannot work: {}", toolkit_.name(), error.what());
      if (dynamic_cast<const OutOfMemory*>(&error) != nullptr) throw OutOfMemory(message);
      throw MachineError(message);
    }
  }
}

CompileResult Compiler::compile_in(Slot& slot, const CompileRequest& request) {
  if (!slot.worker) {
    slot.worker = std::make_unique<Worker>(kCompileRole, toolkit_.nvrtc);
    if (!slot.worker->channel().receive(kWorkerStartLimit)) throw MachineError(why_it_stopped(slot.worker->finish()));
  }
  slot.worker->channel().send(input_for(request, toolkit_, arch_));
  auto reply = await_reply(*slot.worker, request);
  CompileResult result =
      reply ? result_of(reply->next<NvrtcOutput>(), request.ptx_only, *slot.worker) : result_of(slot.worker->finish());
  if (const size_t note = result.log.find(kLinkingNote); note != std::string::npos) {
    result.log.erase(note, kLinkingNote.size());
    result.stage = "linker";
  }
  const bool has_failed = !reply || result.has_aborted;
  if (has_failed || ++slot.compiles == kCompilesPerWorker || slot.worker->resident_bytes() > kLargestIdleWorker) {
    ++events_[has_failed ? "compile workers crashed or stuck" : "compile workers recycled"];
    slot = {};
  }
  return result;
}

}  // namespace warpdiff
