#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "runner/process/temporary_folder.h"

namespace warpdiff {

// A new folder, removed with all it holds.
class ScratchFolder {
 public:
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

  // Makes any folders on the way, and gives the file's full path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view text);

 private:
  TemporaryFolder folder_;
  std::filesystem::path path_ = canonical(folder_.path());
};

// An environment variable, for the processes that start while this lives.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  const char* name_;
  std::optional<std::string> before_;
};

// Empty if there is no such file.
std::string file_text(const std::filesystem::path& file);

}  // namespace warpdiff
