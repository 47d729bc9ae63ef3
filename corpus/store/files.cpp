#include "corpus/store/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <mutex>
#include <random>
#include <shared_mutex>

#include "generator/input_error.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

constexpr uintmax_t kLargestFile = uintmax_t{64} << 20;
// With room for clocks that differ.
constexpr std::chrono::hours kLongestWrite(1);

std::error_code last_error() { return {errno, std::generic_category()}; }

bool is_gone(const std::error_code& error) {
  return error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory ||
         error.value() == ESTALE;
}

std::shared_mutex pins_mutex;
std::vector<const PinnedFolder*> pins;

uint64_t inode_of(const fs::path& path) {
  struct stat status = {};
  return stat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}

void discard(const fs::path& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

void flush_to_disk(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  // Some file systems have no such thing for a folder.
  const bool has_failed = descriptor < 0 || (fsync(descriptor) != 0 && errno != EINVAL);
  const std::error_code cause = last_error();
  if (descriptor >= 0) close(descriptor);
  if (has_failed) throw fs::filesystem_error("cannot write", path, cause);
}

void write_and_rename(const fs::path& file, std::string_view contents, bool should_flush) {
  if (file.has_parent_path()) make_folders(file.parent_path());
  const fs::path temporary = temporary_beside(file);
  try {
    std::ofstream stream(temporary, std::ios::binary);
    stream << contents;
    stream.close();
    if (!stream) throw fs::filesystem_error("cannot write", file, last_error());
    if (should_flush) flush_to_disk(temporary);
    fs::rename(temporary, file);
  } catch (const fs::filesystem_error&) {
    discard(temporary);
    throw;
  }
}

}  // namespace

PinnedFolder::PinnedFolder(const fs::path& folder) : folder_(folder), inode_(inode_of(folder)) {
  const std::scoped_lock lock(pins_mutex);
  pins.push_back(this);
}

PinnedFolder::~PinnedFolder() {
  const std::scoped_lock lock(pins_mutex);
  std::erase(pins, this);
}

bool PinnedFolder::is_in_place() const { return inode_of(folder_) == inode_; }

void make_folders(const fs::path& folder) {
  const std::shared_lock lock(pins_mutex);
  for (const PinnedFolder* pin : pins) {
    const fs::path below = folder.lexically_relative(pin->folder_);
    if (below.empty() || *below.begin() == "..") continue;
    if (!pin->is_in_place()) {
      throw fs::filesystem_error("it was moved or removed", pin->folder_, {ENOENT, std::generic_category()});
    }
    fs::path made = pin->folder_;
    for (const fs::path& name : below) fs::create_directory(made /= name);
    return;
  }
  fs::create_directories(folder);
}

std::string read_file(const fs::path& file) {
  std::error_code error;
  const uintmax_t size = fs::file_size(file, error);
  if (error) throw InputError(fmt::format("{}: {}", file.string(), error.message()));
  if (size > kLargestFile) throw InputError(fmt::format("{}: larger than {} MiB", file.string(), kLargestFile >> 20));
  // Its writer may have replaced it since, so only the size of the open file counts.
  std::ifstream stream(file, std::ios::binary | std::ios::ate);
  std::string contents(std::clamp<std::streamoff>(stream.tellg(), 0, kLargestFile), '\0');
  if (!stream.seekg(0).read(contents.data(), std::ssize(contents))) {
    throw InputError(fmt::format("{}: {}", file.string(), last_error().message()));
  }
  return contents;
}

Program read_program(const fs::path& file) { return parse(read_file(file), file.string()); }

std::string plain_text(std::string_view bytes) {
  std::string text;
  for (size_t index = bytes.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0; index < bytes.size(); ++index) {
    if (bytes.compare(index, 2, "\r\n") != 0) text += bytes[index] == '\r' ? '\n' : bytes[index];
  }
  return text;
}

void write_file(const fs::path& file, std::string_view contents) { write_and_rename(file, contents, false); }

void write_file_durably(const fs::path& file, std::string_view contents) {
  write_and_rename(file, contents, true);
  flush_to_disk(fs::absolute(file).parent_path());
}

bool create_folder(const fs::path& folder, const FileSet& files) {
  const fs::path draft = temporary_beside(folder);
  try {
    for (const auto& [name, text] : files) write_and_rename(draft / name, text, true);
  } catch (const fs::filesystem_error&) {
    discard(draft);
    throw;
  }
  return publish_folder(draft, folder);
}

bool publish_folder(const fs::path& draft, const fs::path& folder) {
  flush_to_disk(draft);
  std::error_code error;
  fs::rename(draft, folder, error);
  // NFS sends a request again if the reply is lost, and then reports that the second one failed.
  if (error && (fs::exists(draft) || !fs::exists(folder))) {
    discard(draft);
    if (error == std::errc::directory_not_empty || error == std::errc::file_exists) return false;
    throw fs::filesystem_error("cannot write", folder, error);
  }
  flush_to_disk(fs::absolute(folder).parent_path());
  return true;
}

bool rename_if_there(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  if (error && !is_gone(error)) throw fs::filesystem_error("cannot rename", from, to, error);
  return !error;
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (!entry.path().filename().string().starts_with('.')) entries.push_back(entry.path());
  }
  if (error && !is_gone(error)) throw fs::filesystem_error("cannot list", folder, error);
  std::ranges::sort(entries);
  return entries;
}

fs::path temporary_beside(const fs::path& path) {
  return path.parent_path() / fmt::format(".{}.{:08x}", path.filename().string(), std::random_device()());
}

bool is_temporary(const fs::path& path) {
  const std::string name = path.filename();
  const std::string suffix = path.extension();
  return name.starts_with('.') && suffix.size() == 9 &&
         suffix.find_first_not_of("0123456789abcdef", 1) == std::string::npos;
}

void remove_stale_temporaries(const fs::path& folder) {
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (is_temporary(entry.path())) {
      const fs::file_time_type written = entry.last_write_time(error);
      if (!error && written < fs::file_time_type::clock::now() - kLongestWrite) discard(entry.path());
    } else if (!entry.is_symlink(error) && entry.is_directory(error)) {
      remove_stale_temporaries(entry.path());
    }
  }
}

}  // namespace warpdiff
