#pragma once

#include <span>
#include <string_view>

namespace warpdiff {

struct EmbeddedFile {
  std::string_view path;  // From the repository's root, such as "seeds/NAME/program.wd".
  std::string_view text;
};

// The files of seeds/ and of the assets/ folders, and the records of reports/findings/, sorted by path. CMake builds
// them in, so that the program is one file.
std::span<const EmbeddedFile> embedded_files();

// Throws std::logic_error if there is none at that path.
std::string_view embedded_text(std::string_view path);

}  // namespace warpdiff
