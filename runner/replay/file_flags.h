#pragma once

#include <array>
#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace warpdiff {

// How to launch a file's kernel, as the user typed it. What is empty is left open.
struct LaunchFlags {
  std::string kernel;
  std::string grid;
  std::string block;
  std::optional<uint32_t> dynamic_shared_bytes;
  std::vector<std::string> arguments;
  std::filesystem::path folder = {};  // Where the names of data files count from, if not from the current one.

  // As on the command line.
  [[nodiscard]] std::vector<std::string> words() const;
  bool operator==(const LaunchFlags&) const = default;
};

// What a file is taken for: a whole program, a kernel for NVRTC, a kernel that needs nvcc, or PTX.
enum class FileKind : uint8_t { kProgram, kKernel, kNvccKernel, kPtx };
inline constexpr auto kFileKindNames = std::to_array<std::string_view>({"program", "kernel", "nvcc-kernel", "ptx"});

// How to build, run and compare a user's file.
struct FileFlags {
  std::vector<std::string> compiler_flags;
  std::optional<FileKind> kind;
  std::optional<std::chrono::milliseconds> time_limit;
  std::vector<std::string> program_arguments;
  std::vector<std::string> ignored_lines;
  bool is_quick =
      false;  // Only the verdict is wanted, as in a reducer's test: no other builds, no sanitizer on a pass.
  int jobs = 1;
  std::vector<std::string> command_line;  // All of it, to show it again with what it lacks.
};

}  // namespace warpdiff
