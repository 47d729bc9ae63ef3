#pragma once

#include <filesystem>
#include <string>
#include <tuple>
#include <vector>

#include "runner/compile/compile_job.h"
#include "runner/process/channel.h"

namespace warpdiff {

// A compile worker first sends an NvrtcDescription, then answers each NvrtcInput with an NvrtcOutput.
void serve_compiles(Channel& channel, const std::filesystem::path& library);

struct NvrtcDescription {
  std::string file;
  int version = 0;
  std::vector<int> archs;
};

struct NvrtcInput {
  std::string source;
  std::string file_name;
  std::vector<std::string> flags;
  std::vector<Header> headers;
  std::vector<std::string> name_expressions;
  bool want_ptx = false;
  std::string linker;  // The nvJitLink library, if the output is to be linked.
  int arch = 0;
};

struct NvrtcOutput {
  Bytes cubin;  // Empty on failure.
  std::string ptx;
  std::string log;
  std::vector<std::string> lowered_names;
};

inline auto fields_of(Header& header) { return std::tie(header.name, header.text); }
inline auto fields_of(NvrtcDescription& nvrtc) { return std::tie(nvrtc.file, nvrtc.version, nvrtc.archs); }
inline auto fields_of(NvrtcOutput& out) { return std::tie(out.cubin, out.ptx, out.log, out.lowered_names); }
inline auto fields_of(NvrtcInput& in) {
  return std::tie(in.source, in.file_name, in.flags, in.headers, in.name_expressions, in.want_ptx, in.linker, in.arch);
}

}  // namespace warpdiff
