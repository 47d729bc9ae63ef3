#pragma once

#include <string>

#include "runner/replay/file_subject.h"

namespace warpdiff {

struct SanitizerReport {
  std::string finding = {};  // A headline and then the tool's own words, if it found an error in the code.
  std::string summary = {};  // Otherwise, lines on what was and was not checked.
};

// Runs the build under each tool of compute-sanitizer that fits, until one finds an error. With `is_strict` it also
// counts copying memory that was never written, which many right programs do.
SanitizerReport sanitize(FileSubject& subject, const Build& build, bool is_strict);

// The setting of CUDA_VISIBLE_DEVICES under which a process sees that GPU alone.
std::string only_gpu(const Gpu& gpu);

}  // namespace warpdiff
