#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "corpus/store/corpus_folder.h"

// One file of a corpus: SEGMENT.REVISION.ENTRIES.zst, which is compressed JSON. Earlier releases wrote plain .json.
namespace warpdiff {

struct SegmentFile {
  std::filesystem::path path;
  std::string segment;
  size_t revision = 0;
  size_t entries = 0;
};

inline std::filesystem::path corpus_folder_of(const std::filesystem::path& campaign) { return campaign / "corpus"; }

// Nothing if that is not the name of one.
std::optional<SegmentFile> segment_file(const std::filesystem::path& path);

// One for each segment, oldest first. A writer that was killed may have left two revisions of one.
std::vector<SegmentFile> latest_files(const std::filesystem::path& folder);

// InputError if it is damaged or gone.
Segment read_segment(const std::filesystem::path& file, size_t first_entry = 0);

// Returns the file.
std::filesystem::path write_segment(const std::filesystem::path& folder, const std::string& name, size_t revision,
                                    const Segment& segment, bool must_be_durable = false);

}  // namespace warpdiff
