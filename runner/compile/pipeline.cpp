#include "runner/compile/pipeline.h"

#include <algorithm>
#include <iterator>

#include "corpus/words.h"
#include "generator/emit/second_file.h"

namespace warpdiff {
namespace {

using Words = std::vector<std::string>;

Words compiler_flags(const Words& own, Arch arch, Linkage linkage) {
  // Only optimised builds fuse a product with a sum, which would round differently.
  Words flags = {"-arch=" + arch.name(), "--fmad=false"};
  for (const std::string& word : own) {
    if (word.starts_with(kRegisterCapFlag)) {
      const int cap = std::stoi(word.substr(kRegisterCapFlag.size()));
      linkage.register_cap = linkage.register_cap > 0 ? std::min(linkage.register_cap, cap) : cap;
    } else if (word != kRelocatableFlag || !linkage.has_children) {
      flags.push_back(word);
    }
  }
  std::ranges::move(linkage.flags(), std::back_inserter(flags));
  return flags;
}

void add_nvrtc_flags(Words& flags, const Toolkit& toolkit, Linkage linkage) {
  const bool is_relocatable = std::ranges::count(flags, kRelocatableFlag) > 0;
  flags.insert(flags.end(), {"--device-int128", "-w"});
  // Up to 13.0 at least, NVRTC otherwise takes a generic lambda for host code.
  if (linkage.is_spelled) flags.emplace_back("-default-device");
  if (linkage.has_headers) {
    for (const std::filesystem::path& folder : toolkit.include_folders()) flags.push_back("-I" + folder.string());
  } else if (toolkit.version >= 1204 && !is_relocatable) {
    flags.emplace_back(kMinimalFlag);
  }
  // Otherwise NVRTC starts the driver, and may answer from the driver's cache.
  if (toolkit.version >= 1209) flags.emplace_back("--no-cache");
}

Words linker_flags(const Words& own, Arch arch, Linkage linkage, Artifact input) {
  Words flags = {"-arch=" + arch.name()};
  if (input == Artifact::kLtoIr) {
    flags.insert(flags.end(), {"-lto", "-fma=0"});
    if (linkage.register_cap > 0) flags.push_back("-maxrregcount=" + std::to_string(linkage.register_cap));
  }
  flags.insert(flags.end(), own.begin(), own.end());
  return flags;
}

void make_ptx(ToolCall& call) {
  call.output = Artifact::kPtx;
  if (call.tool == Tool::kLinker) call.flags.emplace_back("-ptx");
  if (call.tool == Tool::kNvrtc) call.flags.front().replace(0, std::string_view("-arch=sm").size(), "-arch=compute");
}

}  // namespace

std::vector<ToolCall> pipeline_of(const BuildMode& mode, const Toolkit& toolkit, Arch arch, Linkage linkage) {
  std::vector<Step> steps = mode.steps;
  if (linkage.has_children && steps.back().tool == Tool::kNvrtc)
    steps.push_back({Tool::kLinker, "", steps.back().arch});
  std::vector<ToolCall> pipeline;
  for (const Step& step : steps) {
    const Arch target = step.arch_or(arch);
    const Words own = split_words(step.flags);
    ToolCall call = {step.tool, std::ranges::count(own, "-dlto") > 0 ? Artifact::kLtoIr : Artifact::kCubin,
                     step.tool == Tool::kLinker ? linker_flags(own, target, linkage, pipeline.back().output)
                                                : compiler_flags(own, target, linkage)};
    if (step.tool == Tool::kNvrtc || step.tool == Tool::kPtxas)
      add_nvrtc_flags(call.flags, toolkit, step.tool == Tool::kNvrtc ? linkage : Linkage());
    if (step.tool == Tool::kInliner || step.tool == Tool::kPtxas) make_ptx(pipeline.back());
    if (step.tool == Tool::kNvrtc && linkage.has_second_file && mode.uses(Tool::kLinker)) {
      pipeline.push_back(call);
      pipeline.back().flags.emplace_back(kFirstFileFlag);
      call.flags.emplace_back(kSecondFileFlag);
    }
    pipeline.push_back(std::move(call));
  }
  return pipeline;
}

bool ToolCall::makes_second_file() const { return std::ranges::count(flags, kSecondFileFlag) > 0; }

void stop_at_ptx(std::vector<ToolCall>& pipeline) {
  if (pipeline.front().output == Artifact::kCubin) std::erase(pipeline.front().flags, kFirstFileFlag);
  pipeline.erase(std::ranges::find(pipeline, Artifact::kCubin, &ToolCall::output) + 1, pipeline.end());
  if (pipeline.back().tool == Tool::kPtxas) {
    pipeline.pop_back();
  } else {
    make_ptx(pipeline.back());
  }
}

Words nvcc_flags(const BuildMode& mode, Arch arch, Linkage linkage) {
  Words own;
  for (const Step& step : mode.steps) {
    arch = step.arch_or(arch);
    if (step.is_tested) std::ranges::move(split_words(step.flags), std::back_inserter(own));
  }
  return compiler_flags(own, arch, linkage);
}

}  // namespace warpdiff
