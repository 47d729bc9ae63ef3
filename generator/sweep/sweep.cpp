#include "generator/sweep/sweep.h"

#include <algorithm>

#include "generator/sweep/walk_order.h"

namespace warpdiff {
namespace {

uint64_t pairs_of(const Junction& junction) { return junction.producers.size() * junction.sockets.size(); }

Expr chain_of(Draft& draft, const Pair& pair) {
  // Constants mostly stand on the right.
  Socket start = {pair.producer, draft.rng.percent(60) ? 0 : draft.rng.below(pair.producer->operands.size())};
  if (start.operand().domain.literal) start.position = 0;
  const Expr input = draft.input(start.operand().type);
  std::vector<Expr> earlier = draft.around(start, input, pair.producer_sides, {input});
  const Expr produced = draft.apply(*pair.producer, earlier);
  earlier.push_back(produced);
  return draft.apply(*pair.consumer.op, draft.around(pair.consumer, produced, pair.consumer_sides, earlier));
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

Program Sweep::kernel(uint64_t index, const FamiliesLeftOut& left_out) const {
  Draft draft(index, allowed_, left_out);
  for (const Pair& pair : pairs_in(index)) draft.store(chain_of(draft, pair));
  return std::move(draft).finish();
}

}  // namespace warpdiff
