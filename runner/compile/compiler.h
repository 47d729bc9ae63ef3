#pragma once

#include "runner/compile/worker_pool.h"

namespace warpdiff {

// Takes a source through the steps of a build. A new Compiler has fresh processes. For one thread at a time.
class Compiler {
 public:
  // InputError if the toolkit does not support the architecture.
  Compiler(Toolkit toolkit, Arch arch);

  // OutOfMemory as WorkerPool::run. MachineError if the toolkit cannot build the mode (see can_build).
  CompileResult compile(const CompileRequest& request);

  // Counts the workers of a compiler that was made for one try among its own.
  void count_stand_in() { ++workers_.events()["compile workers started for one try"]; }
  // What has become of its workers since the last call.
  Counts take_events() { return std::exchange(workers_.events(), {}); }

  [[nodiscard]] const Toolkit& toolkit() const { return workers_.toolkit(); }

 private:
  // `before` is what the earlier steps have made.
  CompileResult run(const ToolCall& call, const CompileRequest& request, const CompileResult& before);
  CompileResult blame(CompileResult failed, ToolCall call, const CompileRequest& request, const CompileResult& before);

  WorkerPool workers_;
  Arch arch_;
};

}  // namespace warpdiff
