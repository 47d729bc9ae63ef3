#pragma once

#include <filesystem>

#include "runner/replay/user_file.h"

// Experiments on a user's file: copies of it with small changes, whose lines keep their numbers.
namespace warpdiff {

struct SourceEdit {
  std::filesystem::path file;
  size_t begin = 0;  // The text between these is put between `before` and `after`, or is erased.
  size_t end = 0;
  std::string before = {};
  std::string after = {};
  bool erases = false;

  bool operator==(const SourceEdit&) const = default;
};

struct SourceFile {
  std::filesystem::path path;
  std::string text;
};

// The file, its further CUDA sources, and the headers that they find beside them or through -I; in that order.
std::vector<SourceFile> source_files_of(const UserFile& file);

std::string edited(const SourceFile& source, std::span<const SourceEdit> edits);

// An edited copy of all those sources, built and launched as the file is.
class EditedFile {
 public:
  // `prelude` is read before the source. `launch` of the file should leave nothing open.
  EditedFile(UserFile file, std::span<const SourceFile> sources, std::span<const SourceEdit> edits,
             const std::string& prelude = "");

  FileSubject& subject() { return *subject_; }

 private:
  TemporaryFolder folder_;
  std::unique_ptr<FileSubject> subject_;
};

}  // namespace warpdiff
