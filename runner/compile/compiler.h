#pragma once

#include <memory>
#include <utility>

#include "corpus/tally.h"
#include "runner/compile/compile_job.h"
#include "runner/compile/toolkit.h"

namespace warpdiff {

class Worker;

// NVRTC in worker processes, which start on first use and are replaced when they die. A tainting mode never shares one
// with another mode, and a new Compiler has fresh ones. For one thread at a time.
class Compiler {
 public:
  // InputError if the toolkit does not support the architecture.
  Compiler(Toolkit toolkit, int arch);
  Compiler(Compiler&&) noexcept;
  Compiler& operator=(Compiler&&) noexcept;
  ~Compiler();

  // OutOfMemory if memory runs out or the worker is killed from outside twice running. MachineError if the toolkit
  // cannot build the mode (see can_build).
  CompileResult compile(const CompileRequest& request);

  // Counts the workers of a compiler that was made for one try among its own.
  void count_stand_in() { ++events_["compile workers started for one try"]; }
  // What has become of its workers since the last call.
  Counts take_events() { return std::exchange(events_, {}); }

  [[nodiscard]] const Toolkit& toolkit() const { return toolkit_; }
  [[nodiscard]] int arch() const { return arch_; }

 private:
  struct Slot {
    std::unique_ptr<Worker> worker;
    int compiles = 0;
  };

  CompileResult compile_in(Slot& slot, const CompileRequest& request);

  Toolkit toolkit_;
  int arch_;
  Slot tainted_;
  const BuildMode* tainted_by_ = nullptr;
  Slot clean_;
  Counts events_;
};

}  // namespace warpdiff
