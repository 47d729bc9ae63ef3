#pragma once

#include <cstdint>
#include <iterator>
#include <utility>

namespace warpdiff {

// SplitMix64's finaliser: every input bit reaches every output bit.
constexpr uint64_t scramble(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

constexpr uint64_t combine(uint64_t seed, uint64_t more) { return scramble(scramble(seed + 1) + more); }

// The standard distributions differ between libraries, and a seed must mean the same program everywhere.
// For the same reason, never draw twice in one argument list or on both sides of an operator.
class Rng {
 public:
  explicit Rng(uint64_t seed) : state_(scramble(seed)) {}

  uint64_t next() { return scramble(state_ += 0x9e3779b97f4a7c15); }
  uint32_t below(uint64_t count) { return static_cast<uint32_t>(((next() >> 32) * count) >> 32); }
  int between(int low, int high) { return low + static_cast<int>(below(high - low + 1)); }
  bool percent(int chance) { return static_cast<int>(below(100)) < chance; }

  template <typename Range>
  auto pick(const Range& range) {
    return *(std::begin(range) + below(std::size(range)));
  }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return *(choices.begin() + below(choices.size()));
  }

  // An element, with chances in proportion to `weight_of`. At least one weight must be positive.
  template <typename Range, typename WeightOf>
  const auto& weighted(const Range& range, WeightOf weight_of) {
    int64_t total = 0;
    for (const auto& element : range) total += weight_of(element);
    int64_t left = below(total);
    auto chosen = std::begin(range);
    while ((left -= weight_of(*chosen)) >= 0) ++chosen;
    return *chosen;
  }

  template <typename Range>
  void shuffle(Range& range) {
    for (size_t size = std::size(range); size > 1; --size) std::swap(range[size - 1], range[below(size)]);
  }

 private:
  uint64_t state_;
};

}  // namespace warpdiff
