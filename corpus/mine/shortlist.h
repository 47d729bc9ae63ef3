#pragma once

#include <unordered_set>
#include <vector>

#include "corpus/store/corpus_folder.h"

namespace warpdiff {

// The programs of a corpus that may become tests. It is given them as they are read, and does not hold them all.
class Shortlist {
 public:
  static constexpr size_t kUsualBytes = size_t{64} << 20;

  // Past `bytes`, it keeps only those that a cover of the features needs, and of these some for each of `most_tests`.
  // What a suite `had` before is not wanted again.
  Shortlist(CompilerFeatures had, size_t most_tests, size_t bytes = kUsualBytes);

  // One that is not usable only counts.
  void add(CorpusEntry entry, bool is_usable);
  // The shortest first: of equally good programs the first is taken, and short ones make the better tests.
  std::vector<CorpusEntry> take();

  // Of all that were added.
  [[nodiscard]] size_t programs() const { return programs_; }
  [[nodiscard]] CompilerFeatures features() const { return sorted(features_); }
  [[nodiscard]] CompilerFeatures features_of_passing() const { return sorted(features_of_passing_); }

 private:
  using Set = std::unordered_set<CompilerFeature>;

  static CompilerFeatures sorted(const Set& features);
  void shrink();

  CompilerFeatures had_;
  size_t most_tests_;
  size_t most_bytes_;
  size_t bytes_ = 0;
  size_t programs_ = 0;
  Set features_;
  Set features_of_passing_;
  std::vector<CorpusEntry> entries_;
};

}  // namespace warpdiff
