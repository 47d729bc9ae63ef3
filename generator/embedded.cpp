#include "generator/embedded.h"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

namespace warpdiff {

std::span<const EmbeddedFile> embedded_files() {
  static const std::vector<EmbeddedFile> files = {
#include "embedded_files.inc"
  };
  return files;
}

std::string_view embedded_text(std::string_view path) {
  const auto file = std::ranges::find(embedded_files(), path, &EmbeddedFile::path);
  if (file == embedded_files().end()) throw std::logic_error(std::string(path) + " is not built in");
  return file->text;
}

}  // namespace warpdiff
