#include "generator/interp/machine.h"

namespace warpdiff::interp {
namespace {

// For block 0.
std::vector<Word> builtin_values(Builtin builtin, const Shape& shape) {
  const auto by_lane = [&](uint32_t divisor, uint32_t modulus) {
    std::vector<Word> values(shape.block_size());
    for (Lane lane = 0; lane < values.size(); ++lane) values[lane] = lane / divisor % modulus;
    return values;
  };
  const auto [x, y, z] = shape.block;
  switch (builtin) {
    case Builtin::kThread: return by_lane(1, kMostLanes);
    case Builtin::kThreadX: return by_lane(1, x);
    case Builtin::kThreadY: return by_lane(x, y);
    case Builtin::kThreadZ: return by_lane(x * y, z);
    case Builtin::kLane: return by_lane(1, kLanesInWarp);
    case Builtin::kBlockSize: return {shape.block_size()};
    case Builtin::kBlocks: return {shape.blocks};
    case Builtin::kBlock: break;
  }
  return {0};
}

}  // namespace

Machine::Machine(Run& run) : run_(run), width_(program_.shape.block_size()), memory_(program_, scratch_, fuel_) {
  set_builtins(program_.shape);
}

Machine::Machine(Machine& kernel, const Child& child)
    : run_(kernel.run_),
      is_child_(true),
      width_(child.shape.block_size()),
      memory_(kernel.memory_, width_, scratch_, child.origin) {
  set_builtins(child.shape);
}

void Machine::set_builtins(const Shape& shape) {
  for (size_t row = 0; row < kBuiltins.size(); ++row) builtins_[row] = builtin_values(kBuiltins[row].builtin, shape);
}

void Machine::start_block(uint32_t block) {
  fuel_.start_block();
  memory_.start_block(block);
  builtins_[static_cast<size_t>(Builtin::kBlock)][0] = block;
  exited_ = {};
}

void Machine::run_block(uint32_t block) {
  start_block(block);
  invoke(resolver_.kernel(), {}, nullptr, whole_block_, nullptr);
}

}  // namespace warpdiff::interp
