#include "corpus/store/corpus_pruning.h"

#include <ranges>
#include <unordered_set>

#include "corpus/store/files.h"
#include "corpus/store/segment_file.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

constexpr uintmax_t kSmallestPruned = uintmax_t{32} << 20;
constexpr const char* kLastPruningFile = "pruned.json";

uintmax_t bytes_in(const fs::path& folder) {
  uintmax_t bytes = 0;
  for (const fs::path& path : entries_of(folder)) {
    std::error_code gone;
    const uintmax_t size = fs::file_size(path, gone);
    if (!gone) bytes += size;
  }
  return bytes;
}

// Is shown segments from the newest to the oldest.
class RedundancyFilter {
 public:
  void drop_from(Segment& segment) {
    auto known = std::ranges::find(held_, segment.coverage_key, &Held::first);
    auto& held = (known != held_.end() ? *known : held_.emplace_back(Held{segment.coverage_key, {}})).second;
    std::vector<CorpusEntry> kept;
    for (CorpusEntry& entry : std::views::reverse(segment.entries)) {
      if (std::ranges::all_of(entry.features, [&](CompilerFeature feature) { return held.contains(feature); }))
        continue;
      if (is_pass(entry.verdict)) held.insert(entry.features.begin(), entry.features.end());
      kept.push_back(std::move(entry));
    }
    std::ranges::reverse(kept);
    segment.entries = std::move(kept);
  }

 private:
  using Held = std::pair<CoverageKey, std::unordered_set<CompilerFeature>>;
  std::vector<Held> held_;
};

}  // namespace

bool is_pruning_due(const fs::path& campaign) {
  const fs::path folder = corpus_folder_of(campaign);
  uintmax_t left = 0;
  read_unless_damaged(folder / kLastPruningFile, keep_quiet,
                      [&](const nlohmann::json& record) { left = record.at("bytes"); });
  return bytes_in(folder) > std::max(kSmallestPruned, 2 * left);
}

void prune_corpus(const fs::path& campaign, const std::stop_token& stop) {
  const fs::path folder = corpus_folder_of(campaign);
  RedundancyFilter filter;
  for (const std::vector<SegmentFile> files = latest_files(folder);
       const SegmentFile& file : std::views::reverse(files)) {
    if (stop.stop_requested()) return;
    Segment segment;
    try {
      segment = read_segment(file.path);
    } catch (const InputError&) {
      continue;  // Readers name what is damaged.
    }
    filter.drop_from(segment);
    if (segment.entries.size() == file.entries && file.path.extension() != ".json") continue;
    // Under the same revision, so that the next one of a writer that is still at it takes over.
    if (write_segment(folder, file.segment, file.revision, segment, true) != file.path) fs::remove(file.path);
  }
  write_file(folder / kLastPruningFile, stored_text({{"bytes", bytes_in(folder)}}));
}

}  // namespace warpdiff
