#pragma once

#include "runner/replay/user_file.h"

namespace warpdiff {

struct JudgedFile {
  OpenedFile opened;  // For the architecture that the result is of.
  Replay result;
};

// Inquires into the file for each architecture that it asks for, up to the first that does not pass.
JudgedFile judge_file(const std::filesystem::path& path, const LaunchFlags& launch, const FileFlags& flags,
                      Harness& harness);

}  // namespace warpdiff
