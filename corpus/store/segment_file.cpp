#include "corpus/store/segment_file.h"

#include <fmt/format.h>
#include <zstd.h>

#include <charconv>
#include <memory>

#include "corpus/store/files.h"

namespace warpdiff {
namespace fs = std::filesystem;
using nlohmann::json;
namespace {

constexpr const char* kCompressed = ".zst";
constexpr size_t kFeatureDigits = 8;
constexpr size_t kLargestSegment = size_t{256} << 20;

std::string compressed(const std::string& text) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string bytes(ZSTD_compressBound(text.size()), '\0');
  bytes.resize(ZSTD_compress2(context.get(), bytes.data(), bytes.size(), text.data(), text.size()));
  return bytes;
}

std::string decompressed(const std::string& bytes, const fs::path& file) {
  const uint64_t size = ZSTD_getFrameContentSize(bytes.data(), bytes.size());
  std::string text(size <= kLargestSegment ? size : 0, '\0');
  if (ZSTD_decompress(text.data(), text.size(), bytes.data(), bytes.size()) != size) {
    throw DamagedRecord(fmt::format("{}: damaged: it cannot be decompressed", file.string()));
  }
  return text;
}

template <typename Number>
bool read_number(std::string_view digits, Number& number, int base = 10) {
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  return error == std::errc() && end == digits.data() + digits.size();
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

}  // namespace

std::optional<SegmentFile> segment_file(const fs::path& path) {
  SegmentFile file = {path, path.stem().stem().stem().string()};
  const auto read_extension = [](const fs::path& name, size_t& number) {
    return name.has_extension() && read_number(name.extension().string().substr(1), number);
  };
  const bool is_one = (path.extension() == kCompressed || path.extension() == ".json") &&
                      read_extension(path.stem(), file.entries) && read_extension(path.stem().stem(), file.revision);
  return is_one ? std::optional(file) : std::nullopt;
}

std::vector<SegmentFile> latest_files(const fs::path& folder) {
  std::vector<SegmentFile> latest;
  for (const fs::path& path : entries_of(folder)) {
    const std::optional<SegmentFile> file = segment_file(path);
    if (!file) continue;
    if (latest.empty() || latest.back().segment != file->segment) latest.emplace_back();
    if (file->revision >= latest.back().revision) latest.back() = *file;
  }
  return latest;
}

// Earlier releases stored features of every kind.
Segment read_segment(const fs::path& file, size_t first_entry) {
  Segment segment;
  const std::string bytes = read_file(file);
  read_record(file, file.extension() == kCompressed ? decompressed(bytes, file) : bytes, [&](const json& record) {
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

fs::path write_segment(const fs::path& folder, const std::string& name, size_t revision, const Segment& segment,
                       bool must_be_durable) {
  fs::path file = folder / fmt::format("{}.{}.{}{}", name, revision, segment.entries.size(), kCompressed);
  (must_be_durable ? write_file_durably : write_file)(file, compressed(stored_text(stored(segment))));
  return file;
}

}  // namespace warpdiff
