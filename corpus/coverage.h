#pragma once

#include <map>
#include <string>
#include <unordered_set>

#include "corpus/store/corpus_folder.h"
#include "corpus/tally.h"

namespace warpdiff {

// The compiler features that a campaign has reached under one coverage key, and what of that is not yet stored.
class Coverage {
 public:
  explicit Coverage(CoverageKey coverage_key) : news_{std::move(coverage_key)} {}

  // From an earlier run or another process. One of another coverage key does not count.
  void recall(const Segment& segment);

  // How many of the features are new to the campaign.
  size_t reach(const std::string& strategy, const CompilerFeatures& features);
  // Whether no passing program of the corpus has one of them. A suite can keep a feature only through such a program.
  [[nodiscard]] bool lacks_holder(const CompilerFeatures& features) const;
  void keep(CorpusEntry entry);

  // What has been reached and kept since the last call.
  Segment take_news();

  // By strategy, and "all".
  [[nodiscard]] Counts counts() const;

 private:
  using Set = std::unordered_set<CompilerFeature>;

  void note_holder(const CorpusEntry& entry);

  Set all_;
  Set held_;
  std::map<std::string, Set> by_strategy_;
  Segment news_;
};

}  // namespace warpdiff
