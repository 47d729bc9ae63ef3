#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "corpus/coverage.h"
#include "runner/campaign/batch.h"

namespace warpdiff {

// Puts every program that shows a new compiler feature into a campaign's corpus. Thread-safe.
class Collector {
 public:
  // Compiles nothing. A large corpus is read in the background, and nothing is collected meanwhile.
  Collector(const std::filesystem::path& campaign, const CoverageKey& coverage_key, const Warn& warn);

  void collect(const std::string& strategy, const std::vector<Subject>& subjects, const BatchResult& result);

  // Stores what is new here, and learns what other processes have stored.
  void exchange();

  [[nodiscard]] Counts counts() const;

 private:
  void read_news(const std::stop_token& stop);
  void keep_corpus(const std::filesystem::path& campaign, const Warn& warn, const std::stop_token& stop);

  std::mutex files_mutex_;
  CorpusReader reader_;
  CorpusWriter writer_;

  mutable std::mutex mutex_;
  Coverage coverage_;
  std::atomic<bool> is_loaded_ = false;
  std::condition_variable_any changed_;

  std::jthread keeper_;
};

}  // namespace warpdiff
