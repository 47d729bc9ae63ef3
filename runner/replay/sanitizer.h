#pragma once

#include <string>

#include "runner/replay/file_subject.h"

namespace warpdiff {

struct SanitizerRequest {
  Build build;
  std::vector<std::string> tools;
  bool is_strict = false;  // Copying memory that was never written counts too, though many right programs do it.
  // With it, the tools run at once; one under which the program ends otherwise is tried again alone.
  std::optional<int> usual_exit_status = {};
};

struct SanitizerReport {
  std::string tool = {};                 // The first that claims an error in the code.
  std::string claim = {};                // In its own words.
  std::vector<std::string> silent = {};  // Those that watched the whole run and claim nothing.
  std::string summary = {};              // Lines on what was and was not checked.
};

// Runs the build under tools of compute-sanitizer.
SanitizerReport sanitize(FileSubject& subject, const SanitizerRequest& request);

// The tools that can find something in this code. Empty PTX stands for any.
std::vector<std::string> sanitizer_tools_for(std::string_view ptx, FileKind kind);

// The setting of CUDA_VISIBLE_DEVICES under which a process sees that GPU alone.
std::string only_gpu(const Gpu& gpu);

}  // namespace warpdiff
