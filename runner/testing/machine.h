#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include "runner/compile/toolkit.h"
#include "runner/device/executor.h"
#include "runner/process/run_program.h"
#include "runner/testing/scratch.h"

namespace warpdiff {

// Found beside the test program, so that a build folder can be moved.
std::filesystem::path built_file(const std::filesystem::path& name);

// Runs the built program in the current folder. `output` is its stdout and `errors` its stderr.
ProgramResult run_warpdiff(std::vector<std::string> arguments, std::chrono::seconds timeout = std::chrono::minutes(5));

// The default toolkit and the real GPUs, each looked for once.
const Toolkit& test_toolkit();
const GpuSurvey& test_gpus();

// With the suffix that gives it the most intrinsics.
inline Arch richest_arch(const Gpu& gpu) { return {gpu.arch, gpu.arch == 90 ? 'a' : '\0'}; }

// Throws, with the log, if it does not compile.
Bytes cubin_of(const std::string& source, std::string_view mode = "O3", Arch arch = 90);

// While this lives, new processes get the fake driver, scripted as runner/fakes/fake_driver.cpp describes.
class FakeGpu {
 public:
  explicit FakeGpu(const std::string& script = "");

 private:
  ScopedVariable library_path_;
  ScopedVariable script_;
};

// While this lives, library() is an NVRTC scripted as runner/fakes/fake_nvrtc.cpp describes.
class FakeNvrtc {
 public:
  explicit FakeNvrtc(const std::string& script);

  static std::filesystem::path library() { return built_file("fakes/nvrtc/libnvrtc.so"); }

 private:
  ScopedVariable real_library_;
  ScopedVariable script_;
};

}  // namespace warpdiff

#define SKIP_WITHOUT_GPU() \
  if (::warpdiff::test_gpus().gpus.empty()) GTEST_SKIP() << "needs a GPU: " << ::warpdiff::test_gpus().why_none
