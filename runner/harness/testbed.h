#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "corpus/record/announcement.h"
#include "runner/compile/compile_job.h"
#include "runner/compile/toolkit.h"
#include "runner/device/cards.h"

namespace warpdiff {

// What programs are built with and run on. Copies share the executors, whose processes start on first use.
struct Testbed {
  Toolkit toolkit;
  Arch arch;
  std::vector<const BuildMode*> builds;
  std::optional<Gpu> gpu = {};  // None when only compiling.
  std::string driver = {};
  int cuda_version = 0;  // The driver's, as GpuSurvey has it.
  std::shared_ptr<Executor> executor = {};
  // For a campaign's batches. Triage provokes hangs and faults, and each would stall every core that shared with it.
  std::shared_ptr<Executor> bulk_executor = {};
  // Takes the place of `executor` after a fault or a hang, until the next move. Where there is one, more will follow.
  std::shared_ptr<Executor> quarantine = {};
  std::shared_ptr<Cards> cards = {};  // Its GPU and the like ones, if it may use them.
  // Hundreds of times the usual, so that a busy machine is never mistaken for a stuck compiler.
  std::chrono::seconds compile_timeout = std::chrono::seconds(30);
  // Batches skip the first build. The interpreter stands in for it, and it is made only to confirm a failure.
  bool checks_by_reference = false;
  const BuildTable* table = &standard_builds();
  std::shared_ptr<void> survey_process = {};  // See GpuSurvey.
  bool allows_children = true;                // False once the GPU has refused a child launch.
  // Hears, on any thread, of each module of a batch that has compiled.
  std::function<void(const CompileRequest&)> on_batch_compiled = {};

  [[nodiscard]] const BuildMode& mode(std::string_view name) const { return table->named(name); }

  [[nodiscard]] std::vector<const BuildMode*> bulk_builds() const {
    return {builds.begin() + (checks_by_reference && builds.size() > 1 ? 1 : 0), builds.end()};
  }

  [[nodiscard]] Target target() const {
    return {arch.number, toolkit.version, toolkit.has_device_runtime() && allows_children, arch.suffix == 'a',
            toolkit.has_headers()};
  }
  // A build that only compiles has an architecture of its own.
  [[nodiscard]] Target target_of(const BuildMode& mode) const {
    Target own = target();
    if (mode.only_compiles()) own.set_arch(mode.steps.back().arch);
    return own;
  }
  [[nodiscard]] Setting setting() const {
    return {toolkit.name(), arch, gpu ? gpu->name : "", driver, toolkit.release};
  }

  // " on GPU 1 (...)", or nothing if this failure needs no GPU.
  [[nodiscard]] std::string on_gpu(Verdict verdict) const {
    return gpu && !fails_to_compile(verdict) ? " on " + gpu->label() : "";
  }

  [[nodiscard]] bool can_show(const Failure& failure) const {
    return (gpu || fails_to_compile(failure.outcome.verdict)) && can_build(toolkit, mode(failure.build));
  }

  void move_to(Card card) {
    gpu = std::move(card.gpu);
    executor = std::move(card.executor);
    bulk_executor = std::move(card.bulk_executor);
    quarantine = std::move(card.quarantine);
  }

  // The same with executors that have run nothing yet, on another like GPU if there is one.
  [[nodiscard]] Testbed fresh() const {
    Testbed copy = *this;
    if (gpu) copy.move_to(Card(cards ? cards->after(*gpu).gpu : *gpu));
    return copy;
  }
};

}  // namespace warpdiff
