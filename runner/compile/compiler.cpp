#include "runner/compile/compiler.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/failure.h"
#include "corpus/store/files.h"
#include "generator/emit/ptx_in_source.h"
#include "generator/input_error.h"
#include "runner/compile/nvcc.h"
#include "runner/compile/ptx_inliner.h"
#include "runner/machine_error.h"

namespace warpdiff {
namespace {

// A later tool gets only those of the request's own flags that are for ptxas.
std::vector<std::string> flags_for(const ToolCall& call, const CompileRequest& request) {
  std::vector<std::string> flags = call.flags;
  if (!request.minimal) std::erase(flags, kMinimalFlag);
  if (std::ranges::count(request.extra_flags, "--fmad=true") > 0) {
    std::erase(flags, "--fmad=false");
    std::erase(flags, "-fma=0");
  }
  std::ranges::copy_if(request.extra_flags, std::back_inserter(flags), [&](const std::string& flag) {
    return call.tool == Tool::kNvrtc || flag.starts_with("-Xptxas=");
  });
  return flags;
}

CompileResult compile_with_nvcc(const CompileRequest& request, const Toolkit& toolkit, Arch arch) {
  const TemporaryFolder folder;
  const std::filesystem::path file = folder.path() / request.file_name;
  write_file(file, request.source);
  std::vector<std::string> words = request.linkage.flags();
  words.insert(words.end(), request.extra_flags.begin(), request.extra_flags.end());
  Nvcc nvcc(toolkit, arch, file, parse_user_flags(words), request.timeout);
  if (request.is_generated) nvcc.limit_memory();
  const Build build = {request.mode, std::ranges::count(words, "--fmad=true") > 0};
  return request.ptx_only ? nvcc.build_ptx(build) : nvcc.build_cubin(build);
}

CompileResult skipped(CompileResult result) {
  result.status = CompileResult::kSkipped;
  return result;
}

}  // namespace

Compiler::Compiler(Toolkit toolkit, Arch arch) : workers_(std::move(toolkit)), arch_(arch) {
  workers_.toolkit().require(arch);
}

CompileResult Compiler::compile(const CompileRequest& request) {
  if (toolkit().nvrtc.empty()) throw InputError(fmt::format("{} takes only PTX files", toolkit().lone_ptxas.string()));
  const BuildMode& mode = *request.mode;
  if (const std::string obstacle = obstacle_to_building(toolkit(), mode); !obstacle.empty()) {
    throw MachineError(fmt::format("NVRTC {} cannot make the build {}: {}", toolkit().name(), mode.name, obstacle));
  }
  std::vector<ToolCall> pipeline = pipeline_of(mode, toolkit(), arch_, request.linkage);
  if (request.linkage.has_children && pipeline.front().output != Artifact::kCubin) {
    const std::string why = "it links no device runtime";
    return skipped({.log = why, .signature = why});
  }
  if (request.ptx_only) stop_at_ptx(pipeline);
  CompileResult made;
  for (const ToolCall& call : pipeline) {
    CompileResult result = run(call, request, made);
    if (result.status != CompileResult::kCompiled) return blame(std::move(result), call, request, made);
    if (call.makes_second_file()) {
      made.second_file = std::move(result.cubin);
      made.ptx += result.ptx;
      continue;
    }
    if (!result.ptx.empty()) made.ptx = std::move(result.ptx);
    if (!result.lowered_names.empty()) made.lowered_names = std::move(result.lowered_names);
    made.cubin = std::move(result.cubin);
    made.log += result.log;
  }
  return made;
}

CompileResult Compiler::run(const ToolCall& call, const CompileRequest& request, const CompileResult& before) {
  ToolInput input = {.flags = flags_for(call, request), .output = call.output, .file_name = request.file_name};
  switch (call.tool) {
    case Tool::kInliner: return {.ptx = inline_calls(before.ptx, noinline_names(request.source))};
    case Tool::kNvcc: return compile_with_nvcc(request, toolkit(), arch_);
    case Tool::kPtxas: input.code = source_holding_ptx(before.ptx); break;
    case Tool::kLinker:
      input.code.assign(before.cubin.begin(), before.cubin.end());
      input.second_file = before.second_file;
      input.linker = toolkit().linker();
      input.want_ptx = request.want_ptx && before.ptx.empty();
      break;
    case Tool::kNvrtc:
      input.code = request.source;
      input.want_ptx = request.want_ptx;
      input.headers = request.headers;
      input.name_expressions = request.name_expressions;
  }
  const bool taints = call.tool == Tool::kNvrtc && request.mode->taints;
  return workers_.run(input, taints ? request.mode->steps.front().flags : "", request);
}

CompileResult Compiler::blame(CompileResult failed, ToolCall call, const CompileRequest& request,
                              const CompileResult& before) {
  if (call.tool == Tool::kLinker) failed.stage = "linker";
  if (const Arch native = request.mode->steps.front().arch; call.tool == Tool::kPtxas && native != Arch()) {
    // The PTX was made for another architecture, so only what ptxas does for that one counts.
    call.flags.front() = "-arch=" + native.name();
    CompileResult natively = run(call, request, before);
    failed.stage = kRetargetedStage;
    if (natively.status != CompileResult::kCompiled) failed = std::move(natively);
  }
  // Programs are kept within the limits of O3's path only, and one instruction may need more registers than a cap
  // allows.
  const bool may_be_fair = request.mode->is_hunted() ||
                           failed.log.find("Insufficient registers") != std::string::npos ||
                           failed.log.find("specified register target") != std::string::npos;
  return may_be_fair && failed.status == CompileResult::kRejected ? skipped(std::move(failed)) : failed;
}

}  // namespace warpdiff
