#include "corpus/store/corpus_folder.h"

#include <fmt/format.h>

#include <charconv>
#include <chrono>
#include <random>
#include <ranges>

#include "corpus/store/files.h"
#include "corpus/store/json_forms.h"

namespace warpdiff {
namespace fs = std::filesystem;
using nlohmann::json;
namespace {

constexpr std::string_view kCorpusFolder = "corpus";
constexpr size_t kSegmentBytes = size_t{512} << 10;
constexpr size_t kFeatureDigits = 8;

// A file is called SEGMENT.REVISION.ENTRIES.json.
struct SegmentFile {
  fs::path path;
  std::string segment;
  size_t revision = 0;
  size_t entries = 0;
};

template <typename Number>
bool read_number(std::string_view digits, Number& number, int base = 10) {
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  return error == std::errc() && end == digits.data() + digits.size();
}

std::optional<SegmentFile> segment_file(const fs::path& path) {
  SegmentFile file = {path, path.stem().stem().stem().string()};
  const auto read_extension = [](const fs::path& name, size_t& number) {
    return name.has_extension() && read_number(name.extension().string().substr(1), number);
  };
  const bool is_one = path.extension() == ".json" && read_extension(path.stem(), file.entries) &&
                      read_extension(path.stem().stem(), file.revision);
  return is_one ? std::optional(file) : std::nullopt;
}

// Oldest first. A writer that was killed may have left two revisions of one.
std::map<std::string, SegmentFile> latest_files(const fs::path& folder) {
  std::map<std::string, SegmentFile> latest;
  for (const fs::path& path : entries_of(folder)) {
    const std::optional<SegmentFile> file = segment_file(path);
    if (file && file->revision >= latest[file->segment].revision) latest[file->segment] = *file;
  }
  return latest;
}

uintmax_t bytes_in(const fs::path& folder) {
  uintmax_t bytes = 0;
  for (const fs::path& path : entries_of(folder)) {
    std::error_code gone;
    const uintmax_t size = fs::file_size(path, gone);
    if (!gone) bytes += size;
  }
  return bytes;
}

std::string packed(const std::vector<CompilerFeature>& features) {
  return fmt::format("{:08x}", fmt::join(features, ""));
}

std::vector<CompilerFeature> unpacked(const json& stored) {
  const std::string_view digits = stored.get_ref<const std::string&>();
  std::vector<CompilerFeature> features;
  for (size_t start = 0; start < digits.size(); start += kFeatureDigits) {
    CompilerFeature& feature = features.emplace_back();
    if (start + kFeatureDigits > digits.size() || !read_number(digits.substr(start, kFeatureDigits), feature, 16) ||
        static_cast<size_t>(kind_of(feature)) >= kFactKindNames.size()) {
      throw InputError("damaged: a list of features is malformed");
    }
  }
  return features;
}

json stored(const Segment& segment) {
  json record = {{"toolkit", segment.coverage_key.toolkit},
                 {"arch", segment.coverage_key.arch},
                 {"build", segment.coverage_key.build},
                 {"entries", json::array()},
                 {"reached", json::object()}};
  for (const CorpusEntry& entry : segment.entries) {
    record["entries"].push_back(json{{"program", entry.text},
                                     {"features", packed(entry.features)},
                                     {"verdict", entry.verdict},
                                     {"origin", entry.origin}});
  }
  for (const auto& [strategy, features] : segment.reached) record["reached"][strategy] = packed(features);
  return record;
}

// Earlier releases stored features of every kind.
Segment read_segment(const fs::path& file, size_t first_entry) {
  Segment segment;
  read_record(file, [&](const json& record) {
    segment.coverage_key = {record.at("toolkit"), record.at("arch"), record.at("build")};
    const json& entries = record.at("entries");
    for (size_t index = first_entry; index < entries.size(); ++index) {
      const json& entry = entries.at(index);
      segment.entries.push_back({entry.at("program"), guiding_among(unpacked(entry.at("features"))),
                                 entry.at("verdict"), entry.at("origin")});
    }
    for (const auto& [strategy, features] : record.at("reached").items())
      segment.reached[strategy] = guiding_among(unpacked(features));
  });
  return segment;
}

}  // namespace

size_t count_corpus(const fs::path& campaign) {
  size_t count = 0;
  for (const auto& [segment, file] : latest_files(campaign / kCorpusFolder)) count += file.entries;
  return count;
}

CorpusReader::CorpusReader(const fs::path& campaign, Warn warn)
    : folder_(campaign / kCorpusFolder), warn_(std::move(warn)) {}

std::optional<Segment> CorpusReader::next() {
  while (true) {
    if (unread_.empty()) {
      for (const auto& [segment, file] : latest_files(folder_)) {
        if (file.revision > progress_[segment].revision) unread_.push_back(file.path);
      }
      std::ranges::reverse(unread_);
    }
    if (unread_.empty()) return std::nullopt;
    const SegmentFile file = *segment_file(unread_.back());
    unread_.pop_back();
    Progress& progress = progress_[file.segment];
    progress.revision = file.revision;
    try {
      Segment segment = read_segment(file.path, progress.entries);
      progress.entries += segment.entries.size();
      return segment;
    } catch (const InputError& error) {
      // Otherwise its writer has just replaced it, and the next look finds that.
      if (fs::exists(file.path)) warn_(fmt::format("skipped {}", error.what()));
    }
  }
}

CorpusWriter::CorpusWriter(const fs::path& campaign, CoverageKey coverage_key, uintmax_t most_bytes)
    : folder_(campaign / kCorpusFolder), most_bytes_(most_bytes), open_{std::move(coverage_key)} {
  begin_segment();
}

void CorpusWriter::begin_segment() {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  name_ = fmt::format("{:016x}-{:08x}", now.count(), std::random_device()());
  open_ = {open_.coverage_key};
  revision_ = open_bytes_ = 0;
  last_file_.clear();
  is_full_ = bytes_in(folder_) >= most_bytes_;
}

void CorpusWriter::write_open_segment() {
  const fs::path file = folder_ / fmt::format("{}.{}.{}.json", name_, ++revision_, open_.entries.size());
  write_file(file, stored_text(stored(open_)));
  if (!last_file_.empty()) fs::remove(last_file_);
  last_file_ = file;
}

bool CorpusWriter::write(Segment news) {
  bool is_dirty = !news.reached.empty();
  for (const auto& [strategy, features] : news.reached) {
    open_.reached[strategy].insert(open_.reached[strategy].end(), features.begin(), features.end());
  }
  for (CorpusEntry& entry : news.entries) {
    if (is_full_) break;
    open_bytes_ += entry.text.size() + entry.features.size() * kFeatureDigits;
    open_.entries.push_back(std::move(entry));
    is_dirty = open_bytes_ < kSegmentBytes;
    if (is_dirty) continue;
    write_open_segment();
    begin_segment();
  }
  if (is_dirty) write_open_segment();
  return !is_full_;
}

}  // namespace warpdiff
