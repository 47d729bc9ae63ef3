#include "generator/interp/machine.h"

namespace warpdiff::interp {
namespace {

constexpr int kMostActivations = 8;  // Of one function at once.
constexpr uint64_t kStepsInCall = 8;

}  // namespace

void Machine::call(Word* result, const Node& node, const Lanes& lanes) {
  const std::span<const Node> operands = node.operands;
  if (node.expr->kind == Expr::Kind::kCall) return invoke(*node.callee, operands, result, lanes, node.expr);
  const Lanes first = where_true(operands[0], lanes);
  const Lanes second = lanes.without(first);
  if (!first.empty()) invoke(*node.callee, operands.subspan(1), result, first, node.expr);
  if (!second.empty()) invoke(*node.other_callee, operands.subspan(1), result, second, node.expr);
}

void Machine::invoke(const Routine& routine, std::span<const Node> arguments, Word* result, const Lanes& lanes,
                     const Expr* where) {
  Frame frame = {.routine = &routine, .caller = frame_, .result = result};
  check_stack(frame, lanes.first(), where);
  fuel_.spend_steps(kStepsInCall, lanes);

  const Scratch::Mark mark(scratch_);
  Word* parameters = scratch_.allocate(size_t{routine.parameter_cells} * width_);
  for (size_t position = 0; position < arguments.size(); ++position) {
    if (routine.function->parameters[position].storage == Storage::kReference) {
      frame.references.resize(arguments.size());
      frame.references[position] = locate_whole(arguments[position], lanes);
    } else {
      evaluate_into(parameters + size_t{routine.parameter_starts[position]} * width_, arguments[position], lanes);
    }
  }
  run_frame(frame, parameters, lanes);
}

void Machine::run_frame(Frame& frame, Word* parameters, const Lanes& lanes) {
  frame.parameters = memory_.add_parameters(parameters);
  frame.locals = memory_.add_locals(*frame.routine);

  frame_ = &frame;
  Lanes running = lanes;
  run(frame.routine->function->body, running);
  frame_ = frame.caller;
  memory_.end_life(frame.parameters);
  memory_.end_life(frame.locals);
}

void Machine::check_stack(const Frame& frame, Lane lane, const Expr* where) const {
  size_t bytes = 0;
  int activations = 0;
  for (const Frame* open = &frame; open != nullptr; open = open->caller) {
    bytes += open->routine->frame_bytes;
    if (open->routine == frame.routine) ++activations;
  }
  if (activations > kMostActivations) refuse(lane, "recursion too deep", where);
  if (bytes > resolver_.stack_limit()) refuse(lane, "the stack may overflow", where);
}

}  // namespace warpdiff::interp
