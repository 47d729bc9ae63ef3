#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "runner/compile/compile_job.h"
#include "runner/compile/user_flags.h"
#include "runner/process/temporary_folder.h"

namespace warpdiff {

// One way to build a user's file.
struct Build {
  const BuildMode* mode = nullptr;
  bool fuses = true;  // False for --fmad=false.

  [[nodiscard]] std::string label() const { return mode->name + (fuses ? "" : "-unfused"); }
};

// See runner/assets/program_probe.cc.
inline constexpr const char* kCudaStateVariable = "WARPDIFF_CUDA_STATE";
inline constexpr const char* kAnswersVariable = "WARPDIFF_ANSWERS";

// Builds a user's file with a toolkit's nvcc, which hands every path to a shell. So it works in a scratch folder, on
// copies of the sources and on links to everything else, all with plain names. Several threads may build at once.
class Nvcc {
 public:
  // MachineError if the toolkit has no nvcc. The default timeout allows for heavy templates.
  Nvcc(const Toolkit& toolkit, Arch arch, const std::filesystem::path& file, const UserFlags& flags,
       std::chrono::milliseconds timeout = std::chrono::minutes(15));

  // MachineError if there is no host compiler that nvcc takes, or if memory or disk runs out. InputError for a build
  // that only NVRTC can make. The first two also give what nvcc made of the file on the way, as far as it got.
  [[nodiscard]] CompileResult build_program(const Build& build) const;
  [[nodiscard]] CompileResult build_cubin(const Build& build) const;
  [[nodiscard]] CompileResult build_ptx(const Build& build) const;

  // For a generated source, on which a compiler that runs out of memory must cost no more than a batch.
  void limit_memory() { is_memory_limited_ = true; }

  // How many of its steps one build may run at once.
  void use_threads(int count) { threads_ = count; }

  [[nodiscard]] std::filesystem::path program_of(const Build& build) const;
  // Whether another source or object may hold device code too.
  [[nodiscard]] bool has_more_device_code() const { return has_more_device_code_; }

 private:
  std::string link_to(const std::filesystem::path& path);
  std::string copy_source(const std::filesystem::path& file);
  [[nodiscard]] std::vector<std::string> flags_of(const Build& build, bool has_own_targets) const;
  [[nodiscard]] CompileResult run(const std::vector<std::string>& build_flags,
                                  const std::vector<std::string>& goal) const;
  [[nodiscard]] CompileResult run_keeping_code(const Build& build, std::vector<std::string> flags,
                                               const std::vector<std::string>& goal) const;

  std::filesystem::path nvcc_;
  Arch arch_;
  std::chrono::milliseconds timeout_;
  bool uses_lto_;
  Linkage linkage_;
  bool is_memory_limited_ = false;
  bool has_more_device_code_ = false;
  int threads_ = 1;
  TemporaryFolder scratch_;
  int links_ = 0;
  std::vector<std::string> flags_;
  std::vector<std::string> own_targets_;  // The user's -arch and -gencode, for a whole program.
  std::vector<std::string> inputs_;       // The user's file is the first.
};

// Whether a program did not link for want of a main.
bool lacks_main(const CompileResult& result);

}  // namespace warpdiff
