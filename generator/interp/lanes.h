#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "generator/ir/scalar.h"

namespace warpdiff::interp {

// A thread's number within its block.
using Lane = uint32_t;

inline constexpr Lane kLanesInWarp = 32;
inline constexpr Lane kMostLanes = 1024;

// A set of the threads of one block.
class Lanes {
 public:
  static Lanes first_n(Lane count) {
    Lanes lanes;
    for (Lane start = 0; start < count; start += kWordBits) {
      lanes.words_[lanes.used_++] = low_mask(static_cast<int>(count - start));
    }
    return lanes;
  }

  [[nodiscard]] bool empty() const { return first() == kMostLanes; }

  // kMostLanes if there is none.
  [[nodiscard]] Lane first() const {
    return find([](Lane) { return true; });
  }

  [[nodiscard]] uint32_t count() const {
    uint32_t total = 0;
    for (uint32_t word = 0; word < used_; ++word) total += std::popcount(words_[word]);
    return total;
  }

  [[nodiscard]] uint32_t warp_mask(uint32_t warp) const {
    return static_cast<uint32_t>(words_[warp / 2] >> (warp % 2 * kLanesInWarp));
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (uint32_t word = 0; word < used_; ++word) {
      for (Word bits = words_[word]; bits != 0; bits &= bits - 1) visit(word * kWordBits + std::countr_zero(bits));
    }
  }

  // The first lane for which `test` holds, or kMostLanes.
  template <typename Test>
  [[nodiscard]] Lane find(Test test) const {
    for (uint32_t word = 0; word < used_; ++word) {
      for (Word bits = words_[word]; bits != 0; bits &= bits - 1) {
        const Lane lane = word * kWordBits + std::countr_zero(bits);
        if (test(lane)) return lane;
      }
    }
    return kMostLanes;
  }

  template <typename Test>
  [[nodiscard]] Lanes where(Test test) const {
    Lanes kept;
    kept.used_ = used_;
    for (uint32_t word = 0; word < used_; ++word) {
      Word passed = 0;
      for (Word bits = words_[word]; bits != 0; bits &= bits - 1) {
        const int bit = std::countr_zero(bits);
        passed |= static_cast<Word>(test(word * kWordBits + bit)) << bit;
      }
      kept.words_[word] = passed;
    }
    return kept;
  }

  [[nodiscard]] Lanes without(const Lanes& other) const {
    Lanes rest = *this;
    for (uint32_t word = 0; word < used_; ++word) rest.words_[word] &= ~other.words_[word];
    return rest;
  }

  void add(const Lanes& other) {
    for (uint32_t word = 0; word < other.used_; ++word) words_[word] |= other.words_[word];
    used_ = std::max(used_, other.used_);
  }

 private:
  static constexpr uint32_t kWordBits = 64;

  std::array<Word, kMostLanes / kWordBits> words_ = {};
  uint32_t used_ = 0;  // The words from here on are zero.
};

// A view of one word for each active lane. A uniform view holds one word for them all, which saves most of the work on
// constants and loop counters.
class Values {
 public:
  Values() = default;
  static Values uniform(const Word* word) { return {word, 0}; }
  static Values by_lane(const Word* words) { return {words, ~Lane{0}}; }

  [[nodiscard]] bool is_uniform() const { return lane_mask_ == 0; }
  Word operator[](Lane lane) const { return words_[lane & lane_mask_]; }

 private:
  Values(const Word* words, Lane lane_mask) : words_(words), lane_mask_(lane_mask) {}

  const Word* words_ = nullptr;
  Lane lane_mask_ = 0;
};

}  // namespace warpdiff::interp
