#pragma once

#include <string>
#include <vector>

#include "corpus/record/standing.h"
#include "runner/harness/judge.h"
#include "runner/replay/target.h"

namespace warpdiff {

// How to launch a .cu file's kernel, as the user typed it. What is empty keeps its default.
struct LaunchFlags {
  std::string kernel;
  std::string grid;
  std::string block;
  std::optional<uint32_t> dynamic_shared_bytes;
  std::vector<std::string> arguments;

  bool operator==(const LaunchFlags&) const = default;
};

// What a .cu file is taken for: a whole program, a kernel for NVRTC, or a kernel among host code that needs nvcc.
enum class FileKind : uint8_t { kProgram, kKernel, kNvccKernel };
inline constexpr auto kFileKindNames = std::to_array<std::string_view>({"program", "kernel", "nvcc-kernel"});

// How to build, run and compare a .cu file.
struct FileFlags {
  std::vector<std::string> compiler_flags;
  std::optional<FileKind> kind;
  std::optional<std::chrono::milliseconds> time_limit;
  std::vector<std::string> program_arguments;
  std::vector<std::string> ignored_lines;
  bool is_quick =
      false;  // Only the verdict is wanted, as in a reducer's test: no other builds, no sanitizer on a pass.
  int jobs = 1;
};

struct Replay {
  Failure failure;  // Its verdict may be any.
  std::string title;
  Explanation explanation = {};
  std::string details = {};
  Rate rate = {};
  std::optional<Standing> standing = {};  // For a finding: of its bug, as is the next.
  Mark status = {};
};

// Runs the target in each build. A failure is confirmed in fresh processes, and explained.
Replay replay(const ReplayTarget& target, const LaunchFlags& launch, Harness& harness, const FileFlags& flags = {});

// One run of a program in each build, beside the interpreter's.
struct Comparison {
  Interpretation reference;
  std::vector<const BuildMode*> builds;
  std::vector<Observation> observations;
  Ruling ruling;
};

Comparison compare_builds(const ProgramTarget& target, Harness& harness);

// The result for a verdict that is no bug. `why` explains an invalid or flaky one.
Replay without_bug(Verdict verdict, const std::string& why = {});

}  // namespace warpdiff
