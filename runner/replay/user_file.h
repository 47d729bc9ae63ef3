#pragma once

#include <filesystem>
#include <memory>

#include "runner/replay/file_subject.h"

namespace warpdiff {

// A user's .cu or .ptx file, once it is settled how to read, build and launch it.
struct UserFile {
  std::filesystem::path path;
  FileKind kind = FileKind::kKernel;
  LaunchFlags launch;  // The command line's, over those of the file's launch comment.
  FileFlags flags;     // With the compiler flags that the file says it needs.
  Harness* harness = nullptr;
  std::vector<Build> builds = {};  // The first stands in for the interpreter that such a file lacks.
  bool is_trusted = false;         // The interpreter has shown the code to be defined, as it has a finding's.
};

// Throws InputError, or MachineError if it needs nvcc and the toolkit has none.
std::unique_ptr<FileSubject> subject_of(const UserFile& file);

struct OpenedFile {
  std::unique_ptr<Harness> own_harness;  // If the file asks for another architecture.
  UserFile file;
  std::unique_ptr<FileSubject> subject;
  std::vector<Arch> other_targets;  // Those of its flags that it is only compiled for.
  std::string notes;                // Lines on how its flags are taken.
};

// Unless the flags say how to read the file, the compilers are asked. With `only_compiled_for`, that replaces the
// architectures that it asks for. Throws as subject_of. The result must not outlive the harness.
OpenedFile open_user_file(const std::filesystem::path& path, const LaunchFlags& launch, const FileFlags& flags,
                          Harness& harness, std::optional<Arch> only_compiled_for = {});

}  // namespace warpdiff
