#include "generator/interp/scheduler.h"

#include <algorithm>

#include "generator/interp/stop.h"

namespace warpdiff::interp {
namespace {

constexpr size_t kStrandStackBytes = size_t{8} << 20;  // As a thread's. Only what is used takes memory.
constexpr size_t kMostStrands = 64;

// makecontext passes only ints to the function that it starts.
thread_local Scheduler* starting_scheduler = nullptr;

}  // namespace

void Scheduler::run_guarded(const Task& task) {
  try {
    if (!is_stuck_) task();
  } catch (...) {
    if (!failure_) failure_ = std::current_exception();
    is_stuck_ = true;
  }
}

void Scheduler::run_together(const Task& first, const Task& second) {
  Strand other;
  other.task = &second;
  strands_.push_back(&other);
  run_guarded(first);
  if (other.stack == nullptr) {
    std::erase(strands_, &other);
    run_guarded(second);
  } else {
    // The other strand uses this one's stack, so nothing may be thrown until it has ended.
    const Condition has_ended = [&] { return other.has_ended; };
    current_->condition = &has_ended;
    current_->is_joining = true;
    switch_strands();
    current_->is_joining = false;
    std::erase(strands_, &other);
    spare_stacks_.push_back(std::move(other.stack));
  }
  if (failure_) std::rethrow_exception(failure_);
}

bool Scheduler::wait_until(const Condition& condition) {
  const auto started = std::ranges::count_if(strands_, [](const Strand* strand) { return strand->stack != nullptr; });
  if (static_cast<size_t>(started) > kMostStrands) throw OutOfFuel("too many parts of a cluster wait at once");
  current_->condition = &condition;
  switch_strands();
  return !is_stuck_;
}

bool Scheduler::can_run(const Strand& strand) const {
  if (strand.has_ended) return false;
  return strand.condition == nullptr || (is_stuck_ && !strand.is_joining) || (*strand.condition)();
}

// Returns when the current strand can go on.
void Scheduler::switch_strands() {
  Strand& own = *current_;
  const auto find_next = [&] {
    return std::ranges::find_if(strands_, [&](const Strand* strand) { return can_run(*strand); });
  };
  if (!can_run(own)) {
    if (find_next() == strands_.end()) is_stuck_ = true;
    current_ = *find_next();
    if (current_->task != nullptr && current_->stack == nullptr) prepare_start(*current_);
    if (current_ != &own) swapcontext(&own.context, &current_->context);
  }
  own.condition = nullptr;
}

void Scheduler::prepare_start(Strand& strand) {
  if (spare_stacks_.empty()) spare_stacks_.push_back(std::make_unique_for_overwrite<char[]>(kStrandStackBytes));
  strand.stack = std::move(spare_stacks_.back());
  spare_stacks_.pop_back();
  getcontext(&strand.context);
  strand.context.uc_stack = {.ss_sp = strand.stack.get(), .ss_size = kStrandStackBytes};
  makecontext(&strand.context, enter, 0);
  starting_scheduler = this;
}

void Scheduler::enter() {
  Scheduler& scheduler = *starting_scheduler;
  scheduler.run_guarded(*scheduler.current_->task);
  scheduler.current_->has_ended = true;
  scheduler.switch_strands();
}

}  // namespace warpdiff::interp
