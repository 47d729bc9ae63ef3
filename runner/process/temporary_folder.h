#pragma once

#include <filesystem>

namespace warpdiff {

// A new, empty temporary folder, removed with all that it holds.
class TemporaryFolder {
 public:
  // MachineError, naming TMPDIR, if it cannot be made.
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

// For the start of long work, which would otherwise fail at its first bug.
inline void require_temporary_folder() { const TemporaryFolder trial; }

}  // namespace warpdiff
