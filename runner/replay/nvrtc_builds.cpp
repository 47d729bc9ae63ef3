#include "runner/replay/nvrtc_builds.h"

#include <fmt/format.h>

#include <algorithm>

#include "runner/compile/kernel_file.h"
#include "runner/compile/toolkit_search.h"
#include "runner/harness/device_runtime.h"
#include "runner/harness/explain.h"
#include "runner/machine_error.h"

namespace warpdiff {
namespace {

// The header of CUDA's own that the compiler could not open, or nothing.
std::string missing_cuda_header(const std::string& log) {
  constexpr std::string_view kComplaint = "open source file \"";
  const size_t found = log.find(kComplaint);
  if (found == std::string::npos) return "";
  const size_t start = found + kComplaint.size();
  std::string name = log.substr(start, log.find('"', start) - start);
  const auto starts = [&](const char* prefix) { return name.starts_with(prefix); };
  const bool is_cudas = std::ranges::any_of(std::array{"cuda/",
                                                       "cub/",
                                                       "thrust/",
                                                       "nv/",
                                                       "crt/",
                                                       "cooperative_groups",
                                                       "cuda_fp",
                                                       "cuda_bf16.h",
                                                       "cuda_pipeline",
                                                       "cuda_awbarrier",
                                                       "cuda_runtime",
                                                       "cuda_device_runtime_api.h",
                                                       "mma.h",
                                                       "cuComplex.h",
                                                       "math_constants.h",
                                                       "vector_types.h",
                                                       "vector_functions.h",
                                                       "builtin_types.h",
                                                       "driver_types.h",
                                                       "library_types.h",
                                                       "nvfunctional"},
                                            starts);
  return is_cudas ? name : "";
}

}  // namespace

NvrtcBuilds::NvrtcBuilds(std::filesystem::path file, const std::string& kernel, const FileFlags& flags,
                         const Toolkit& toolkit)
    : file_(std::move(file)), flags_(parse_user_flags(flags.compiler_flags)), headers_(toolkit.include_folders()) {
  // A file without host code seldom instantiates its templates.
  if (kernel.ends_with('>')) name_expressions_ = {kernel};
  if (const std::vector<std::string> unused = words_of(flags_, FlagFate::kForHost); !unused.empty())
    note(fmt::format("NVRTC is not given these, which change no device code: {}", fmt::join(unused, " ")));
}

CompileRequest NvrtcBuilds::request_for(const Build& build, const std::vector<std::filesystem::path>& headers) const {
  CompileRequest request = read_kernel_file(file_, headers, flags_for_nvrtc(flags_));
  request.mode = build.mode;
  request.want_ptx = true;
  request.linkage = linkage_from(flags_);
  request.name_expressions = name_expressions_;
  if (build.fuses) request.extra_flags.emplace_back("--fmad=true");
  return request;
}

void NvrtcBuilds::borrow_headers(const std::string& missing, const Build& build, Harness& harness) {
  const Toolkit& toolkit = harness.testbed().toolkit;
  for (const HeaderSet& set : header_sets_near(toolkit.version)) {
    CompileRequest request = request_for(build, set.folders);
    request.source = fmt::format("#include <{}>\n", missing);
    request.name_expressions.clear();
    if (set.folders == headers_ || harness.compiler().compile(request).status != CompileResult::kCompiled) continue;
    headers_ = set.folders;
    note(fmt::format("NVRTC {} has no {}, so the headers of CUDA {}.{} in {} are used.", toolkit.name(), missing,
                     set.version / 100, set.version % 100, headers_.front().string()));
    return;
  }
  throw MachineError(fmt::format(
      "the file needs CUDA's {0}, which toolkit {1} lacks, and no other toolkit here has one that NVRTC {1} takes. Get "
      "NVRTC with its headers by `scripts/fetch-nvrtc {1}`, install the CUDA toolkit, or name the headers' folders "
      "with -I.",
      missing, toolkit.name()));
}

CompileResult NvrtcBuilds::make_one(const Build& build, Harness& harness) {
  const Toolkit& toolkit = harness.testbed().toolkit;
  if (const auto why = why_no_child_launches(toolkit); why && linkage_from(flags_).has_children)
    return {.status = CompileResult::kRejected, .log = *why};
  CompileResult result;
  try {
    result = harness.compiler().compile(request_for(build, headers_));
  } catch (const MachineError& error) {
    // One of the user's flags, which nvcc may yet take.
    const std::string_view message = error.what();
    if (message.find("NVRTC_ERROR_INVALID_OPTION") == std::string_view::npos) throw;
    return {.status = CompileResult::kRejected, .log = std::string(message)};
  }
  const std::string missing = missing_cuda_header(result.log);
  if (missing.empty() || toolkit.has_headers() || std::exchange(has_borrowed_, true)) return result;
  borrow_headers(missing, build, harness);
  return make_one(build, harness);
}

std::vector<CompileResult> NvrtcBuilds::make(std::span<const Build> builds, Harness& harness) {
  std::vector<CompileResult> results;
  for (const Build& build : builds) results.push_back(make_one(build, harness));
  return results;
}

Explanation NvrtcBuilds::explain(const Failure& failure, const Build& build, const VerdictIn& verdict_in,
                                 Harness& harness) {
  return warpdiff::explain(failure, harness, request_for(build, headers_), verdict_in);
}

}  // namespace warpdiff
