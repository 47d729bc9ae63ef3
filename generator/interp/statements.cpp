#include <utility>

#include "generator/interp/machine.h"

namespace warpdiff::interp {
namespace {

constexpr uint64_t kStepsInTrip = 4;

int64_t counter_value(Word bits) { return to_integer(bits, Scalar::kI32); }

}  // namespace

// Resolves one of a statement's own expressions, and pays for evaluating it.
const Node& Machine::prepare(const Expr& expr, const Lanes& lanes) {
  const Node& node = resolver_.node(*frame_->routine, expr);
  fuel_.spend_steps(node.steps, lanes);
  return node;
}

// `lanes` may be empty.
Lanes Machine::where_true(const Expr& condition, const Lanes& lanes) {
  return lanes.empty() ? lanes : where_true(prepare(condition, lanes), lanes);
}

// `lanes` may be empty.
void Machine::run(const Block& block, Lanes& lanes) {
  for (const Stmt& stmt : block) {
    if (lanes.empty()) return;
    fuel_.spend_steps(1, lanes);
    const Scratch::Mark mark(scratch_);
    std::visit([&](const auto& node) { run(node, lanes); }, stmt.node);
  }
}

void Machine::run(const Assign& assign, Lanes& lanes) {
  const Node& value = prepare(assign.value, lanes);
  const Node& place = prepare(assign.place, lanes);
  if (!assign.place.type.is_record()) return store(place, evaluate(value, lanes), lanes);
  Word* copy = scratch_.allocate(size_t{value.cells} * width_);
  evaluate_into(copy, value, lanes);
  const Values addresses = locate(place, lanes);
  for (uint32_t cell = 0; cell < value.cells; ++cell) {
    memory_.store(addresses, cell, Values::by_lane(copy + size_t{cell} * width_), lanes, &assign.place);
  }
}

void Machine::run(const Evaluate& evaluation, Lanes& lanes) {
  const Node& node = prepare(evaluation.call, lanes);
  call(scratch_.allocate(size_t{node.cells} * width_), node, lanes);
}

void Machine::run(const If& branch, Lanes& lanes) {
  Lanes taken = where_true(branch.condition, lanes);
  lanes = lanes.without(taken);
  if (run_.has_waits && !taken.empty() && !lanes.empty() && !branch.else_body.empty()) {
    run_side_by_side(branch, taken, lanes);
  } else {
    run(branch.then_body, taken);
    run(branch.else_body, lanes);
  }
  lanes.add(taken);
}

// One arm may wait for the other, as a consumer does for its producer.
void Machine::run_side_by_side(const If& branch, Lanes& taken, Lanes& not_taken) {
  Frame other_frame = *frame_;
  std::optional<Suspension> after_first;
  cluster_.scheduler.run_together(
      [&] {
        run(branch.then_body, taken);
        after_first.emplace(*this);
      },
      [&] {
        frame_ = &other_frame;
        run(branch.else_body, not_taken);
      });
}

Lanes Machine::passing_test(const Loop& loop, const Lanes& lanes) {
  const Scratch::Mark mark(scratch_);
  const Values counters = load(resolver_.counter(*frame_->routine, loop), lanes);
  const Values limits = evaluate(prepare(loop.limit, lanes), lanes);
  const Lanes within = lanes.where([&](Lane lane) {
    const int64_t distance = counter_value(limits[lane]) - counter_value(counters[lane]);
    return loop.step < 0 ? distance < 0 : distance > 0;
  });
  return loop.condition ? where_true(*loop.condition, within) : within;
}

void Machine::step_counter(const Loop& loop, const Lanes& lanes) {
  fuel_.spend_steps(kStepsInTrip, lanes);
  const Scratch::Mark mark(scratch_);
  const Node& counter = resolver_.counter(*frame_->routine, loop);
  const Values before = load(counter, lanes);
  const Values strides = loop.stride ? evaluate(prepare(*loop.stride, lanes), lanes) : scratch_.uniform(1);
  const Values after = scratch_.compute(lanes, before.is_uniform() && strides.is_uniform(), [&](Lane lane) {
    if (counter_value(strides[lane]) <= 0) refuse(lane, "a loop's stride is not positive", counter.expr);
    const int64_t next = counter_value(before[lane]) + loop.step * counter_value(strides[lane]);
    if (!std::in_range<int32_t>(next)) refuse(lane, "loop counter overflow", counter.expr);
    return truncate(next, Scalar::kI32);
  });
  store(counter, after, lanes);
}

void Machine::run(const Loop& loop, Lanes& lanes) {
  store(resolver_.counter(*frame_->routine, loop), evaluate(prepare(loop.start, lanes), lanes), lanes);
  JumpTarget target = {&loop.label, frame_->innermost};
  frame_->innermost = &target;
  const auto leave_unless_test_passes = [&] {
    const Lanes passed = passing_test(loop, lanes);
    target.broken.add(lanes.without(passed));
    lanes = passed;
  };
  if (loop.form == Loop::Form::kFor || loop.form == Loop::Form::kWhile) leave_unless_test_passes();
  Lanes skipping_head = loop.side_entry ? where_true(*loop.side_entry, lanes) : Lanes{};
  while (!lanes.empty()) {
    lanes = lanes.without(skipping_head);
    run(loop.head, lanes);
    lanes.add(std::exchange(skipping_head, {}));
    run(loop.body, lanes);
    lanes.add(std::exchange(target.continued, {}));
    if (lanes.empty()) break;
    step_counter(loop, lanes);
    leave_unless_test_passes();
  }
  frame_->innermost = target.outer;
  lanes = target.broken;
}

void Machine::run(const Switch& selection, Lanes& lanes) {
  fuel_.spend_steps(selection.cases.size(), lanes);
  const Values values = evaluate(prepare(selection.value, lanes), lanes);
  std::vector<Lanes> entering;
  Lanes unmatched = lanes;
  for (const SwitchCase& arm : selection.cases) {
    entering.push_back(unmatched.where([&](Lane lane) { return arm.value == values[lane]; }));
    unmatched = unmatched.without(entering.back());
  }
  JumpTarget target = {&selection.label, frame_->innermost};
  frame_->innermost = &target;
  lanes = {};
  for (size_t position = 0; position < selection.cases.size(); ++position) {
    const SwitchCase& arm = selection.cases[position];
    lanes.add(arm.value ? entering[position] : std::exchange(unmatched, {}));
    run(arm.body, lanes);
  }
  frame_->innermost = target.outer;
  lanes.add(unmatched);
  lanes.add(target.broken);
}

void Machine::run(const Scope& scope, Lanes& lanes) {
  JumpTarget target = {&scope.label, frame_->innermost};
  frame_->innermost = &target;
  run(scope.body, lanes);
  frame_->innermost = target.outer;
  lanes.add(target.broken);
}

void Machine::run(const Jump& jump, Lanes& lanes) {
  JumpTarget* target = frame_->innermost;
  while (*target->label != jump.label) target = target->outer;
  (jump.kind == Jump::Kind::kBreak ? target->broken : target->continued).add(lanes);
  lanes = {};
}

void Machine::run(const Return& exit, Lanes& lanes) {
  if (exit.value) evaluate_into(frame_->result, prepare(*exit.value, lanes), lanes);
  if (frame_->caller == nullptr) exited_.add(lanes);
  lanes = {};
}

}  // namespace warpdiff::interp
