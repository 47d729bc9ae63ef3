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
    case Builtin::kBlock: break;
  }
  return {0};
}

}  // namespace

Machine::Machine(const Program& program)
    : program_(program),
      width_(program.shape.block_size()),
      whole_block_(Lanes::first_n(width_)),
      scratch_(width_),
      memory_(program, scratch_, fuel_),
      resolver_(program) {
  for (size_t row = 0; row < kBuiltins.size(); ++row) {
    builtins_[row] = builtin_values(kBuiltins[row].builtin, program.shape);
  }
}

void Machine::run_block(uint32_t block) {
  fuel_.start_block();
  memory_.start_block(block);
  builtins_[static_cast<size_t>(Builtin::kBlock)][0] = block;
  exited_ = {};
  invoke(resolver_.kernel(), {}, nullptr, whole_block_, nullptr);
}

}  // namespace warpdiff::interp
