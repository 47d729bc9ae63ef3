#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "generator/interp/lanes.h"

namespace warpdiff::interp {

// A stack of uninitialised words for frames and intermediate values. They stay where they are until released.
class Scratch {
 public:
  // Releases, at the end of its life, all that was allocated during it.
  class Mark {
   public:
    explicit Mark(Scratch& scratch) : scratch_(scratch), chunk_(scratch.chunk_), used_(scratch.used_) {}
    Mark(const Mark&) = delete;
    Mark& operator=(const Mark&) = delete;
    ~Mark() {
      scratch_.chunk_ = chunk_;
      scratch_.used_ = used_;
    }

   private:
    Scratch& scratch_;
    size_t chunk_;
    size_t used_;
  };

  explicit Scratch(Lane width) : width_(width) {}

  Word* allocate(size_t words) {
    if (chunks_.empty()) add_chunk(words);
    while (used_ + words > chunks_[chunk_].size) {
      if (++chunk_ == chunks_.size()) add_chunk(words);
      used_ = 0;
    }
    used_ += words;
    return chunks_[chunk_].words.get() + used_ - words;
  }

  Values uniform(Word value) { return Values::uniform(&(*allocate(1) = value)); }

  // value_of(lane) for each of the lanes, or for the first alone if that stands for all.
  template <typename ValueOf>
  Values compute(const Lanes& lanes, bool is_uniform, ValueOf value_of) {
    if (is_uniform) return uniform(value_of(lanes.first()));
    Word* words = allocate(width_);
    lanes.for_each([&](Lane lane) { words[lane] = value_of(lane); });
    return Values::by_lane(words);
  }

 private:
  static constexpr size_t kChunkWords = 8192;

  struct Chunk {
    std::unique_ptr<Word[]> words;  // A vector would clear them.
    size_t size;
  };

  void add_chunk(size_t words) {
    const size_t size = std::max(words, kChunkWords);
    chunks_.push_back({std::make_unique_for_overwrite<Word[]>(size), size});
  }

  Lane width_;
  std::vector<Chunk> chunks_;
  size_t chunk_ = 0;
  size_t used_ = 0;
};

}  // namespace warpdiff::interp
