#pragma once

#include <filesystem>
#include <memory>

#include "runner/replay/inquiry.h"

namespace warpdiff {

// A user's .cu file, once it is settled how to read, build and launch it.
struct CudaFile {
  std::unique_ptr<FileSubject> subject;
  Inquiry inquiry;
  LaunchFlags launch;  // The command line's, over those of the file's launch comment.
  FileFlags flags;     // With the compiler flags that the file says it needs.
};

// Unless the flags say how to read the file, the compilers are asked. Throws InputError, or MachineError for a whole
// program and a toolkit without nvcc. The result must not outlive the harness.
CudaFile open_cuda_file(const std::filesystem::path& file, const LaunchFlags& launch, const FileFlags& flags,
                        Harness& harness);

}  // namespace warpdiff
