#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "corpus/compiler_feature.h"
#include "corpus/store/json_forms.h"
#include "corpus/verdict.h"

// A campaign's corpus: the programs that showed a compiler feature first, packed into segments under corpus/.
namespace warpdiff {

struct CorpusEntry {
  std::string text;  // For parse().
  CompilerFeatures features;
  Verdict verdict = Verdict::kCompiled;
  std::string origin;
  [[nodiscard]] size_t bytes() const { return text.size() + (features.size() * sizeof(CompilerFeature)); }
  bool operator==(const CorpusEntry&) const = default;
};

struct Segment {
  CoverageKey coverage_key;
  std::vector<CorpusEntry> entries = {};
  // The features that each strategy reached for its own first time, whether or not another had been there.
  std::map<std::string, std::vector<CompilerFeature>> reached = {};
};

// From the names of the files alone. `campaign` is a campaign's root, here and below.
size_t count_corpus(const std::filesystem::path& campaign);

// Goes through a corpus one segment at a time, so that it need not fit in memory. Others may be writing it.
class CorpusReader {
 public:
  CorpusReader(const std::filesystem::path& campaign, Warn warn);

  // A segment with only the entries that this reader has not given yet. Nothing once it has caught up; a later call
  // looks again. A damaged segment is named through `warn` and skipped.
  std::optional<Segment> next();

 private:
  struct Progress {
    size_t revision = 0;
    size_t entries = 0;
  };

  std::filesystem::path folder_;
  Warn warn_;
  std::map<std::string, Progress> progress_;  // By segment.
  std::vector<std::filesystem::path> unread_;
};

// Writes segments that no other writer touches. The last is written anew, under a new name, until it is full.
class CorpusWriter {
 public:
  CorpusWriter(const std::filesystem::path& campaign, CoverageKey coverage_key);

  // Stores what `news` holds.
  void write(Segment news);

 private:
  void write_open_segment();
  void begin_segment();

  std::filesystem::path folder_;
  Segment open_;
  std::string name_;
  size_t revision_ = 0;
  size_t open_bytes_ = 0;
  std::filesystem::path last_file_;
};

}  // namespace warpdiff
