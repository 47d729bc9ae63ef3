#include "corpus/store/corpus_folder.h"

#include <fmt/format.h>

#include <chrono>
#include <random>

#include "corpus/store/segment_file.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

// Before compression.
constexpr size_t kSegmentBytes = size_t{1} << 20;

}  // namespace

size_t count_corpus(const fs::path& campaign) {
  size_t count = 0;
  for (const SegmentFile& file : latest_files(corpus_folder_of(campaign))) count += file.entries;
  return count;
}

CorpusReader::CorpusReader(const fs::path& campaign, Warn warn)
    : folder_(corpus_folder_of(campaign)), warn_(std::move(warn)) {}

std::optional<Segment> CorpusReader::next() {
  while (true) {
    if (unread_.empty()) {
      for (const SegmentFile& file : latest_files(folder_)) {
        if (file.revision > progress_[file.segment].revision) unread_.push_back(file.path);
      }
      std::ranges::reverse(unread_);
    }
    if (unread_.empty()) return std::nullopt;
    const SegmentFile file = segment_file(unread_.back()).value();
    unread_.pop_back();
    Progress& progress = progress_[file.segment];
    try {
      Segment segment = read_segment(file.path, progress.entries);
      progress = {file.revision, progress.entries + segment.entries.size()};
      return segment;
    } catch (const InputError& error) {
      // It has just been replaced, and the next look finds that.
      if (!fs::exists(fs::symlink_status(file.path))) continue;
      progress.revision = file.revision;
      warn_(fmt::format("skipped {}", error.what()));
    }
  }
}

CorpusWriter::CorpusWriter(const fs::path& campaign, CoverageKey coverage_key)
    : folder_(corpus_folder_of(campaign)), open_{std::move(coverage_key)} {
  begin_segment();
}

void CorpusWriter::begin_segment() {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  name_ = fmt::format("{:016x}-{:08x}", now.count(), std::random_device()());
  open_ = {open_.coverage_key};
  revision_ = open_bytes_ = 0;
  last_file_.clear();
}

void CorpusWriter::write_open_segment() {
  const fs::path file = write_segment(folder_, name_, ++revision_, open_);
  if (!last_file_.empty()) fs::remove(last_file_);
  last_file_ = file;
}

void CorpusWriter::write(Segment news) {
  bool is_dirty = !news.reached.empty();
  for (const auto& [strategy, features] : news.reached) {
    open_.reached[strategy].insert(open_.reached[strategy].end(), features.begin(), features.end());
  }
  for (CorpusEntry& entry : news.entries) {
    open_bytes_ += entry.bytes();
    open_.entries.push_back(std::move(entry));
    is_dirty = open_bytes_ < kSegmentBytes;
    if (is_dirty) continue;
    write_open_segment();
    begin_segment();
  }
  if (is_dirty) write_open_segment();
}

}  // namespace warpdiff
