#include "corpus/store/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <random>

#include "generator/input_error.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

constexpr uintmax_t kLargestFile = uintmax_t{64} << 20;

std::error_code last_error() { return {errno, std::generic_category()}; }

}  // namespace

std::string read_file(const fs::path& file) {
  std::error_code error;
  const uintmax_t size = fs::file_size(file, error);
  if (error) throw InputError(fmt::format("{}: {}", file.string(), error.message()));
  if (size > kLargestFile) throw InputError(fmt::format("{}: larger than {} MiB", file.string(), kLargestFile >> 20));
  std::string contents(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(contents.data(), static_cast<std::streamsize>(size))) {
    throw InputError(fmt::format("{}: {}", file.string(), last_error().message()));
  }
  return contents;
}

Program read_program(const fs::path& file) { return parse(read_file(file), file.string()); }

void write_file(const fs::path& file, std::string_view contents) {
  if (file.has_parent_path()) fs::create_directories(file.parent_path());
  const fs::path temporary = temporary_beside(file);
  std::ofstream stream(temporary, std::ios::binary);
  stream << contents;
  stream.close();
  if (!stream) {
    const std::error_code cause = last_error();
    std::error_code ignored;
    fs::remove(temporary, ignored);
    throw fs::filesystem_error("cannot write", file, cause);
  }
  fs::rename(temporary, file);
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  if (!fs::is_directory(folder)) return entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (!entry.path().filename().string().starts_with('.')) entries.push_back(entry.path());
  }
  std::ranges::sort(entries);
  return entries;
}

fs::path temporary_beside(const fs::path& path) {
  return path.parent_path() / fmt::format(".{}.{:08x}", path.filename().string(), std::random_device()());
}

}  // namespace warpdiff
