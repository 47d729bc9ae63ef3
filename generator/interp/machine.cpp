#include "generator/interp/machine.h"

#include "generator/ir/layout.h"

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

Machine::Machine(Run& run, Cluster& cluster)
    : run_(run),
      cluster_(cluster),
      width_(program_.shape.block_size()),
      memory_(program_, scratch_, fuel_, cluster.races) {
  join_cluster(program_.shape);
}

Machine::Machine(Machine& first, Cluster& cluster)
    : run_(first.run_),
      cluster_(cluster),
      width_(first.width_),
      memory_(first.memory_, width_, scratch_, cluster.races, static_cast<uint32_t>(cluster.blocks.size()), {}) {
  join_cluster(program_.shape);
}

Machine::Machine(Machine& kernel, Cluster& cluster, const Child& child)
    : run_(kernel.run_),
      cluster_(cluster),
      is_child_(true),
      width_(child.shape.block_size()),
      memory_(kernel.memory_, width_, scratch_, cluster.races, 0, child.origin) {
  join_cluster(child.shape);
}

void Machine::join_cluster(const Shape& shape) {
  cluster_.blocks.push_back(&memory_);
  for (size_t row = 0; row < kBuiltins.size(); ++row) builtins_[row] = builtin_values(kBuiltins[row].builtin, shape);
}

void Machine::start_cluster() {
  fuel_.start_block();
  cluster_.state = {};
  cluster_.races.start_cluster(++run_.stamps, cluster_.blocks.size() * round_up(width_, kLanesInWarp));
}

void Machine::start_block(uint32_t block) {
  memory_.start_block(block);
  builtins_[static_cast<size_t>(Builtin::kBlock)][0] = block;
  exited_ = {};
}

void Machine::run_kernel() {
  invoke(resolver_.kernel(), {}, nullptr, whole_block_, nullptr);
  end_block();
}

void Machine::end_block() {
  bool is_at_rest = !cluster_.state.awaited_by_block.contains(&memory_);
  for (const auto& [name, barrier] : cluster_.state.named_barriers) {
    is_at_rest &= name.first != &memory_ || barrier.is_at_rest();
  }
  if (!is_at_rest) refuse(0, "the block ends in the middle of a barrier", nullptr);
  memory_.end_block();
}

}  // namespace warpdiff::interp
