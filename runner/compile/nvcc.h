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

// As a program ends, it writes the runtime's names for its last unchecked error and for the state of its context to
// the file that this variable names. Many programs check nothing, and print their buffers after a fault.
inline constexpr const char* kCudaStateVariable = "WARPDIFF_CUDA_STATE";

// Builds a user's file with a toolkit's nvcc, which hands every path to a shell. So it works in a scratch folder, on
// copies of the sources and on links to everything else, all with plain names. Several threads may build at once.
class Nvcc {
 public:
  // MachineError if the toolkit has no nvcc. The default timeout allows for heavy templates.
  Nvcc(const Toolkit& toolkit, Arch arch, const std::filesystem::path& file, const UserFlags& flags,
       std::chrono::milliseconds timeout = std::chrono::minutes(15));

  // MachineError if there is no host compiler that nvcc takes, or if memory or disk runs out. InputError for a build
  // that only NVRTC can make.
  [[nodiscard]] CompileResult build_program(const Build& build) const;
  [[nodiscard]] CompileResult build_cubin(const Build& build) const;
  [[nodiscard]] CompileResult build_ptx(const Build& build) const;

  // For a generated source, on which a compiler that runs out of memory must cost no more than a batch.
  void limit_memory() { is_memory_limited_ = true; }

  [[nodiscard]] std::filesystem::path program_of(const Build& build) const;

 private:
  std::string link_to(const std::filesystem::path& path);
  std::string copy_source(const std::filesystem::path& file);
  [[nodiscard]] CompileResult run(const Build& build, const std::vector<std::string>& goal) const;

  std::filesystem::path nvcc_;
  Arch arch_;
  std::chrono::milliseconds timeout_;
  bool has_own_arch_;
  Linkage linkage_;
  bool is_memory_limited_ = false;
  TemporaryFolder scratch_;
  int links_ = 0;
  std::vector<std::string> flags_;
  std::vector<std::string> inputs_;  // The user's file is the first.
};

// Whether a program did not link for want of a main.
bool lacks_main(const CompileResult& result);

}  // namespace warpdiff
