#pragma once

#include <mutex>

#include "corpus/coverage.h"
#include "runner/campaign/batch.h"

namespace warpdiff {

// Puts every program that shows a new compiler feature into a campaign's corpus. Thread-safe.
class Collector {
 public:
  // Reads the corpus. Compiles nothing.
  Collector(const std::filesystem::path& campaign, const CoverageKey& coverage_key, const Warn& warn);

  // How many features were new to the campaign.
  size_t collect(const std::string& strategy, const std::vector<Subject>& subjects, const BatchResult& result);

  // Stores what is new here, and learns what other processes have stored.
  void exchange();

  [[nodiscard]] Counts counts() const;

 private:
  Warn warn_;

  std::mutex files_mutex_;
  CorpusReader reader_;
  CorpusWriter writer_;
  bool has_room_ = true;

  mutable std::mutex mutex_;
  Coverage coverage_;
};

}  // namespace warpdiff
