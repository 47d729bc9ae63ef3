#pragma once

#include <filesystem>
#include <string>
#include <tuple>
#include <vector>

#include "runner/compile/compile_job.h"
#include "runner/compile/pipeline.h"
#include "runner/process/channel.h"

namespace warpdiff {

// A compile worker first sends an NvrtcDescription, then answers each ToolInput with a ToolOutput.
void serve_compiles(Channel& channel, const std::filesystem::path& library);

struct NvrtcDescription {
  std::string file;
  int version = 0;
  std::vector<int> archs;
};

struct ToolInput {
  std::string code;  // Source for NVRTC; a cubin or LTO IR for the linker.
  std::vector<std::string> flags;
  Artifact output = Artifact::kCubin;
  bool want_ptx = false;    // Beside a cubin.
  std::string linker = {};  // The nvJitLink library, if it is the tool.
  std::string file_name = {};
  std::vector<Header> headers = {};
  std::vector<std::string> name_expressions = {};
  Bytes second_file = {};  // For the linker, beside `code`.
};

// On failure it has only a log.
struct ToolOutput {
  Bytes binary;  // A cubin or LTO IR.
  std::string ptx;
  std::string log;
  std::vector<std::string> lowered_names;
};

inline auto fields_of(Header& header) { return std::tie(header.name, header.text); }
inline auto fields_of(NvrtcDescription& nvrtc) { return std::tie(nvrtc.file, nvrtc.version, nvrtc.archs); }
inline auto fields_of(ToolOutput& out) { return std::tie(out.binary, out.ptx, out.log, out.lowered_names); }
inline auto fields_of(ToolInput& in) {
  return std::tie(in.code, in.flags, in.output, in.want_ptx, in.linker, in.file_name, in.headers, in.name_expressions,
                  in.second_file);
}

}  // namespace warpdiff
