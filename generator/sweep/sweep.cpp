#include "generator/sweep/sweep.h"

#include <algorithm>
#include <numeric>

#include "generator/gen/guard.h"
#include "generator/sweep/draft.h"

namespace warpdiff {
namespace {

constexpr uint64_t kSideKinds = 3;

uint64_t pairs_of(const Junction& junction) { return junction.producers.size() * junction.sockets.size(); }

// Steps of about 0.618 of the way round reach every pair once, and spread any run of them evenly over the table.
uint64_t golden_stride(uint64_t count) {
  uint64_t stride = count * 618034 / 1000000;
  while (std::gcd(stride, count) != 1) ++stride;
  return stride;
}

// The operands of the socket's row, with `value` in the socket. A repeated side is one of `earlier`.
std::vector<Expr> around(Draft& draft, const Socket& socket, const Expr& value, Sides sides,
                         const std::vector<Expr>& earlier) {
  std::vector<Expr> operands;
  const size_t arity = socket.op->operands.size();
  // In a row of three or more, one side may stay an input, or too little would be left to fold.
  const size_t spared = arity > 2 ? draft.rng.below(2 * arity) : arity;
  for (size_t position = 0; position < arity; ++position) {
    const Operand& operand = socket.op->operands[position];
    std::vector<Expr> repeatable;
    std::ranges::copy_if(earlier, std::back_inserter(repeatable),
                         [&](const Expr& expr) { return kind_of(expr.type.scalar) == kind_of(operand.type); });
    if (position == socket.position) {
      operands.push_back(value);
    } else if (operand.domain.literal || (sides == Sides::kConstant && position != spared)) {
      operands.push_back(constant_for(operand, draft.rng));
    } else if (sides == Sides::kRepeated && position != spared && !repeatable.empty()) {
      operands.push_back(draft.rng.pick(repeatable));
    } else {
      operands.push_back(draft.input(operand.type));
    }
  }
  return operands;
}

Expr chain_of(Draft& draft, const Pair& pair) {
  // Constants mostly stand on the right.
  Socket start = {pair.producer, draft.rng.percent(60) ? 0 : draft.rng.below(pair.producer->operands.size())};
  if (start.operand().domain.literal) start.position = 0;
  const Expr input = draft.input(start.operand().type);
  std::vector<Expr> earlier = around(draft, start, input, pair.producer_sides, {input});
  const Expr produced = draft.apply(*pair.producer, earlier);
  earlier.push_back(produced);
  return draft.apply(*pair.consumer.op, around(draft, pair.consumer, produced, pair.consumer_sides, earlier));
}

}  // namespace

Sweep::Sweep(const GenerationOptions& options) : allowed_(options.allowed), junctions_(junctions_for(options)) {
  for (const auto& [kind, junction] : junctions_) pair_count_ += pairs_of(junction);
  stride_ = golden_stride(pair_count_);
}

Pair Sweep::pair(uint64_t number, uint64_t pass) const {
  // A step of four changes the sides of both rows, and comes round after all nine mixes.
  const uint64_t mix = (scramble(number) % (kSideKinds * kSideKinds) + 4 * pass) % (kSideKinds * kSideKinds);
  auto entry = junctions_.begin();
  for (; number >= pairs_of(entry->second); ++entry) number -= pairs_of(entry->second);
  const Junction& junction = entry->second;
  return {.producer = junction.producers[number / junction.sockets.size()],
          .consumer = junction.sockets[number % junction.sockets.size()],
          .producer_sides = static_cast<Sides>(mix / kSideKinds),
          .consumer_sides = static_cast<Sides>(mix % kSideKinds)};
}

std::vector<Pair> Sweep::pairs_in(uint64_t index) const {
  const uint64_t first = index % kernels_a_pass() * kChainsInKernel;
  std::vector<Pair> pairs;
  for (uint64_t step = first; step < std::min(first + kChainsInKernel, pair_count_); ++step) {
    pairs.push_back(pair(step * stride_ % pair_count_, index / kernels_a_pass()));
  }
  return pairs;
}

Program Sweep::kernel(uint64_t index) const {
  Draft draft(index, allowed_);
  for (const Pair& pair : pairs_in(index)) draft.store(chain_of(draft, pair));
  return std::move(draft.program);
}

}  // namespace warpdiff
