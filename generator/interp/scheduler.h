#pragma once

#include <ucontext.h>

#include <exception>
#include <functional>
#include <memory>
#include <vector>

namespace warpdiff::interp {

// Lets parts of a cluster wait for each other: its blocks, and the arms of a branch. Each part is a strand, with a
// stack of its own if it must start before another has ended. Only one runs at a time, until it waits.
class Scheduler {
 public:
  using Task = std::function<void()>;
  using Condition = std::function<bool()>;

  // Returns when both have ended, and passes on the first exception of any strand.
  void run_together(const Task& first, const Task& second);
  // False if the condition can never hold: all strands are waiting, or one has failed.
  [[nodiscard]] bool wait_until(const Condition& condition);

 private:
  struct Strand {
    const Task* task = nullptr;
    const Condition* condition = nullptr;  // While it waits.
    bool is_joining = false;               // It must wait even after a failure.
    bool has_ended = false;
    std::unique_ptr<char[]> stack = {};  // Once it has started.
    ucontext_t context;
  };

  void run_guarded(const Task& task);
  [[nodiscard]] bool can_run(const Strand& strand) const;
  void switch_strands();
  void prepare_start(Strand& strand);
  static void enter();

  Strand main_;
  Strand* current_ = &main_;
  std::vector<Strand*> strands_ = {&main_};
  std::vector<std::unique_ptr<char[]>> spare_stacks_;
  std::exception_ptr failure_;
  bool is_stuck_ = false;
};

}  // namespace warpdiff::interp
