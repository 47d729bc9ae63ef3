#pragma once

#include "runner/testing/command.h"

namespace warpdiff {

// A toolkit with a working NVRTC, whose nvcc and compute-sanitizer are shell scripts. While it lives, there is a fake
// GPU. Lines of the .cu file script them:
//   //nvcc COMMAND    runs in nvcc, with $build set to G, O3, O3-unfused and so on, and nvcc's arguments in "$@"
//   //run COMMAND     is a line of the program, which has $build too
class FakeToolkit {
 public:
  explicit FakeToolkit(const std::string& compiler_script = "", const std::string& gpu_script = "");

  // `script` prints the tool's log, and finds the tool's name in $tool and the watched command in "$@".
  void add_sanitizer(const std::string& script);

  [[nodiscard]] std::filesystem::path root() const { return folder_.path(); }

 private:
  void add_program(const std::string& name, const std::string& script);

  ScratchFolder folder_;
  FakeNvrtc compiler_;
  FakeGpu gpu_;
};

}  // namespace warpdiff
