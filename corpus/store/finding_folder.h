#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "corpus/finding.h"
#include "corpus/store/files.h"

namespace warpdiff {

// What finding.json says.
struct FindingRecord {
  std::string id;
  std::string title;
  Failure failure;
  std::string stage;
  Setting setting;
  double first_seen_seconds = 0;
  std::vector<std::string> features;
  std::string shown_by;  // The reproducer that was seen to show the bug, or empty.
  size_t position = 0;   // Among its neighbours.
  std::string origin;
  std::string workaround;  // Empty if none was found.
  std::vector<BuildVerdict> builds;
};

// finding.json and the programs.
FileSet stored_files(const Finding& finding, const std::string& shown_by);

// A new folder appears whole or not at all. One that exists gets finding.json last. Either is on the disk on return.
void write_finding_folder(const std::filesystem::path& folder, const FileSet& files);

bool is_finding_folder(const std::filesystem::path& folder);

// These throw InputError.
FindingRecord read_finding_record(const std::filesystem::path& folder);
Program read_reduced(const std::filesystem::path& folder);
Neighbours read_neighbours(const std::filesystem::path& folder, size_t position);

}  // namespace warpdiff
