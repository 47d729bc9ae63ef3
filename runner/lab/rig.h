#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "corpus/finding.h"
#include "runner/compile/modes.h"
#include "runner/compile/toolkit.h"
#include "runner/device/executor.h"

namespace warpdiff {

// What programs are built with and run on. Copies share the executors, whose processes start on first use.
struct Rig {
  Toolkit toolkit;
  int arch = 0;
  std::vector<const BuildMode*> builds;
  std::optional<Gpu> gpu = {};  // None when only compiling.
  std::string driver = {};
  int cuda_version = 0;  // The driver's, as GpuSurvey has it.
  std::shared_ptr<Executor> executor = {};
  // For a campaign's batches. Triage provokes hangs and faults, and each would stall every core that shared with it.
  std::shared_ptr<Executor> bulk_executor = {};
  // Hundreds of times the usual, so that a busy machine is never mistaken for a stuck compiler.
  std::chrono::seconds compile_timeout = std::chrono::seconds(30);

  [[nodiscard]] Target target() const { return {arch, toolkit.version}; }
  [[nodiscard]] Setting setting() const { return {toolkit.name(), arch, gpu ? gpu->name : "", driver}; }

  [[nodiscard]] bool can_show(const Failure& failure) const {
    return (gpu || fails_to_compile(failure.outcome.verdict)) && can_build(toolkit, mode_named(failure.build));
  }

  // The same with executors that have run nothing yet.
  [[nodiscard]] Rig fresh() const {
    Rig copy = *this;
    if (!gpu) return copy;
    copy.executor = std::make_shared<Executor>(gpu->index);
    copy.bulk_executor = std::make_shared<Executor>(gpu->index);
    return copy;
  }
};

}  // namespace warpdiff
