#pragma once

#include <memory>
#include <utility>

#include "corpus/tally.h"
#include "runner/compile/compile_worker.h"

namespace warpdiff {

class Worker;

// One toolkit's libraries in worker processes, which start on first use and are replaced when they die. For one thread
// at a time.
class WorkerPool {
 public:
  explicit WorkerPool(Toolkit toolkit);
  WorkerPool(WorkerPool&&) noexcept;
  WorkerPool& operator=(WorkerPool&&) noexcept;
  ~WorkerPool();

  // Only calls of the same `taint` share a worker. The request gives the limits. LTO IR comes in the place of a cubin.
  // OutOfMemory if memory runs out or the worker is killed from outside twice running.
  CompileResult run(const ToolInput& input, const std::string& taint, const CompileRequest& request);

  [[nodiscard]] const Toolkit& toolkit() const { return toolkit_; }
  // What has become of the workers.
  [[nodiscard]] Counts& events() { return events_; }

 private:
  struct Slot {
    std::string taint;
    std::unique_ptr<Worker> worker;
    int compiles = 0;
  };

  Slot& slot_for(const std::string& taint);
  CompileResult run_in(Slot& slot, const ToolInput& input, const CompileRequest& request);

  Toolkit toolkit_;
  std::vector<Slot> slots_;  // The last was used last.
  Counts events_;
};

}  // namespace warpdiff
