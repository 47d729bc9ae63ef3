#pragma once

#include <filesystem>
#include <string>

#include "corpus/record/bug.h"
#include "corpus/store/files.h"

namespace warpdiff {

inline constexpr const char* kAnnouncementFile = "finding.json";
// All the cases, sightings and links of the finding's bug, so that the folder can go anywhere by itself.
inline constexpr const char* kBugRecordFile = "record.json";

// finding.json and the programs.
FileSet stored_files(const Dossier& dossier);
// For the folder of the finding that was announced for that case.
std::string bug_record_text(const Ledger& bug, const std::string& case_id);

// A new folder appears whole or not at all. One that exists gets finding.json last. Either is on the disk on return.
void write_finding_folder(const std::filesystem::path& folder, const FileSet& files);

bool is_finding_folder(const std::filesystem::path& folder);

// The finding's reduced.wd or, if it has none that can be read, its case's program.
Program reduced_program_of(const Announcement& finding, const Case& shown);

// These throw InputError.
Announcement read_announcement(const std::filesystem::path& folder);
Program read_reduced(const std::filesystem::path& folder);
Neighbours read_neighbours(const std::filesystem::path& folder, size_t position);

}  // namespace warpdiff
