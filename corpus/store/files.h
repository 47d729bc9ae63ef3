#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "generator/ir/program.h"

namespace warpdiff {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Text by file name.
using FileSet = std::map<std::string, std::string>;

// InputError, naming the file and the cause, if it cannot be read or is larger than any that warpdiff takes.
std::string read_file(const std::filesystem::path& file);
Program read_program(const std::filesystem::path& file);

// What an editor saved, with Unix line ends and no byte-order mark.
std::string plain_text(std::string_view bytes);

// While this lives, nothing here makes that folder anew or writes into another of its name: if it is moved away, a
// write fails, and leaves no stump.
class PinnedFolder {
 public:
  explicit PinnedFolder(const std::filesystem::path& folder);
  PinnedFolder(const PinnedFolder&) = delete;
  PinnedFolder& operator=(const PinnedFolder&) = delete;
  ~PinnedFolder();

  [[nodiscard]] bool is_in_place() const;

 private:
  friend void make_folders(const std::filesystem::path& folder);

  std::filesystem::path folder_;
  uint64_t inode_;
};

// With its parents. Throws std::filesystem::filesystem_error.
void make_folders(const std::filesystem::path& folder);

// Makes the folders, writes under a temporary name and renames, so that no reader ever sees half a file.
// Throws std::filesystem::filesystem_error.
void write_file(const std::filesystem::path& file, std::string_view contents);

// The same, and a power cut afterwards does not undo it.
void write_file_durably(const std::filesystem::path& file, std::string_view contents);

// Makes a folder with these files in one durable step. False if one with anything in it is there already. Of several
// who try at once, also on NFS, just one succeeds.
bool create_folder(const std::filesystem::path& folder, const FileSet& files);
// The same for a folder that has been written under another name, which is gone afterwards either way.
bool publish_folder(const std::filesystem::path& draft, const std::filesystem::path& folder);

// False if there is no such file, as when another process was quicker.
bool rename_if_there(const std::filesystem::path& from, const std::filesystem::path& to);

// What a folder holds, sorted, without hidden and temporary names. Empty if there is no such folder.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

// A hidden name beside `path` that no other thread, process or machine uses.
std::filesystem::path temporary_beside(const std::filesystem::path& path);
bool is_temporary(const std::filesystem::path& path);

// Removes what killed processes left under such names, anywhere in the folder, once it is too old to be in use.
void remove_stale_temporaries(const std::filesystem::path& folder);

}  // namespace warpdiff
