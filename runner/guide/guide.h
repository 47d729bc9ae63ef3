#pragma once

#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "corpus/stopwatch.h"
#include "corpus/store/corpus_folder.h"
#include "corpus/tally.h"
#include "generator/gen/generate.h"
#include "generator/rng.h"
#include "runner/guide/guide_worker.h"
#include "runner/process/worker.h"

namespace warpdiff {

// Keeps a libFuzzer process told of the seed classes, a campaign's findings and its corpus, whoever wrote them, and
// asks it what to mutate. The process starts on first use, and again if it dies. Thread-safe.
class Guide {
 public:
  // Programs that do not fit `options` are not offered as parents.
  Guide(std::filesystem::path campaign, CoverageKey coverage_key, const GenerationOptions& options, Warn warn);

  // A restart is counted in the tally's health. MachineError if a new process fails too.
  std::vector<Parents> choose(size_t count, uint64_t seed, Tally& tally);

  // A seed class or reduced finding, of those known at the last `choose`. Empty if none fits.
  std::string pick_bug(Rng& rng);

  // Takes effect at the next `choose`.
  void teach(std::vector<Lesson> lessons);

 private:
  void add_bug(const Program& program);
  void start(uint64_t seed);
  void read_findings();
  void read_corpus();
  std::optional<std::vector<Parents>> ask(size_t count);

  const std::filesystem::path campaign_;
  const CoverageKey coverage_key_;
  const GenerationOptions options_;
  const Warn warn_;

  std::mutex mutex_;  // For all below.
  std::optional<Worker> worker_;
  std::optional<CorpusReader> reader_;
  std::optional<Stopwatch> since_caught_up_;
  std::set<std::filesystem::path> finding_folders_;
  std::vector<std::string> bugs_;
  std::vector<Lesson> lessons_;
};

}  // namespace warpdiff
