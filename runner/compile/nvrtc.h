#pragma once

#include <filesystem>

#include "runner/compile/compile_worker.h"
#include "runner/process/shared_library.h"

namespace warpdiff {

// NVRTC in this process, so for workers only. Failures that say nothing about the source are MachineErrors.
class Nvrtc {
 public:
  explicit Nvrtc(const std::filesystem::path& file);

  [[nodiscard]] NvrtcDescription describe() const;
  [[nodiscard]] ToolOutput compile(const ToolInput& input) const;

 private:
  struct OpaqueProgram;
  using Handle = OpaqueProgram*;
  using Strings = const char* const*;
  using GetSize = int (*)(Handle, size_t*);
  using GetData = int (*)(Handle, void*);

  void check(int result) const;
  template <typename Buffer>
  Buffer fetch(Handle program, GetSize get_size, GetData get_data) const;

  SharedLibrary library_;
  int (*version_)(int*, int*) = library_.required("nvrtcVersion");
  const char* (*error_string_)(int) = library_.required("nvrtcGetErrorString");
  int (*count_archs_)(int*) = library_.required("nvrtcGetNumSupportedArchs");
  int (*get_archs_)(int*) = library_.required("nvrtcGetSupportedArchs");
  int (*create_)(Handle*, const char*, const char*, int, Strings, Strings) = library_.required("nvrtcCreateProgram");
  int (*destroy_)(Handle*) = library_.required("nvrtcDestroyProgram");
  int (*compile_)(Handle, int, Strings) = library_.required("nvrtcCompileProgram");
  int (*add_name_)(Handle, const char*) = library_.required("nvrtcAddNameExpression");
  int (*lowered_name_)(Handle, const char*, const char**) = library_.required("nvrtcGetLoweredName");
  GetSize log_size_ = library_.required("nvrtcGetProgramLogSize");
  GetData log_ = library_.required("nvrtcGetProgramLog");
  GetSize ptx_size_ = library_.required("nvrtcGetPTXSize");
  GetData ptx_ = library_.required("nvrtcGetPTX");
  GetSize cubin_size_ = library_.required("nvrtcGetCUBINSize");
  GetData cubin_ = library_.required("nvrtcGetCUBIN");
  GetSize lto_ir_size_ = library_.required("nvrtcGetLTOIRSize");
  GetData lto_ir_ = library_.required("nvrtcGetLTOIR");
};

}  // namespace warpdiff
