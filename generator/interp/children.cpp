#include "generator/interp/machine.h"
#include "generator/ir/limits.h"

namespace warpdiff::interp {
namespace {

constexpr uint64_t kStepsInLaunch = 64;

}  // namespace

// A row is global memory too, but here each thread's is out of every other thread's reach.
void Machine::check_passed_pointers(const Node& argument, Values pointers, const Lanes& lanes) const {
  lanes.for_each([&](Lane lane) {
    const Object& target = memory_.follow(to_address(pointers[lane]), lane, argument.expr);
    if (target.is_private || target.space == Space::kShared) {
      refuse(lane, "a child may point only to buffers, device variables and constants", argument.expr);
    }
  });
}

void Machine::run(const ChildLaunch& launch, Lanes& lanes) {
  if (is_child_) refuse(lanes.first(), "only the kernel's own threads may launch", &launch.call);
  fuel_.spend_steps(kStepsInLaunch, lanes);
  const Values blocks = evaluate(prepare(launch.blocks, lanes), lanes);
  const Values threads = evaluate(prepare(launch.threads, lanes), lanes);
  const Node& call = prepare(launch.call, lanes);
  const Routine& routine = *call.callee;
  Word* arguments = scratch_.allocate(size_t{routine.parameter_cells} * width_);
  for (size_t position = 0; position < call.operands.size(); ++position) {
    const Node& argument = call.operands[position];
    Word* cells = arguments + size_t{routine.parameter_starts[position]} * width_;
    evaluate_into(cells, argument, lanes);
    if (argument.expr->type.is_pointer()) check_passed_pointers(argument, Values::by_lane(cells), lanes);
  }

  const auto first_thread = static_cast<uint32_t>(builtins_[static_cast<size_t>(Builtin::kBlock)][0]) * width_;
  lanes.for_each([&](Lane lane) {
    if (++run_.launches > kMaxChildLaunches) refuse(lane, "too many launches may be pending", &launch.call);
    if (blocks[lane] - 1 >= kMaxChildBlocks) refuse(lane, "a child has too few or too many blocks", &launch.blocks);
    if (threads[lane] - 1 >= kMaxChildBlockSize)
      refuse(lane, "a child has too few or too many threads", &launch.threads);
    const bool is_queued = launch.stream != ChildLaunch::Stream::kFireAndForget;
    Child child = {.routine = &routine,
                   .shape = {static_cast<uint32_t>(blocks[lane]), {static_cast<uint32_t>(threads[lane]), 1, 1}},
                   .arguments = std::vector<Word>(routine.parameter_cells),
                   .origin = {.lane = lane,
                              .queue = is_queued ? first_thread + lane : program_.shape.threads() + run_.launches,
                              .is_tail = launch.stream == ChildLaunch::Stream::kTail}};
    for (size_t cell = 0; cell < child.arguments.size(); ++cell)
      child.arguments[cell] = arguments[cell * width_ + lane];
    child.origin.is_tail ? tail_launches_.push_back(std::move(child)) : run_child(child);
  });
}

void Machine::run_tail_launches() {
  for (const Child& child : tail_launches_) run_child(child);
}

void Machine::run_child(const Child& child) {
  run_.child = child.routine->function->name;
  Cluster cluster;
  cluster.races.start_grid(++run_.stamps);
  Machine grid(*this, cluster, child);
  fuel_.run_child(child.shape.blocks, [&](uint32_t block) { grid.run_child_block(child, block); });
  run_.child.clear();
}

void Machine::run_child_block(const Child& child, uint32_t block) {
  run_.child_block = block;
  start_cluster();
  start_block(block);
  Frame frame = {.routine = child.routine, .caller = nullptr, .result = nullptr};
  check_stack(frame, 0, nullptr);
  fuel_.spend_steps(1 + child.arguments.size(), whole_block_);
  const Scratch::Mark mark(scratch_);
  Word* parameters = scratch_.allocate(child.arguments.size() * width_);
  for (size_t cell = 0; cell < child.arguments.size(); ++cell) {
    std::fill_n(parameters + cell * width_, width_, child.arguments[cell]);
  }
  run_frame(frame, parameters, whole_block_);
  end_block();
}

}  // namespace warpdiff::interp
