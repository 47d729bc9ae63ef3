#include "runner/compile/modes.h"

#include <fmt/format.h>

#include <algorithm>

#include "generator/input_error.h"

namespace warpdiff {
namespace {

BuildMode for_other_architecture(Arch arch, int oldest_toolkit = 0) {
  return {.name = arch.name(), .steps = {{.arch = arch}}, .oldest_toolkit = oldest_toolkit, .hunting_weight = 1};
}

}  // namespace

std::vector<BuildMode> standard_rows() {
  using enum Tool;
  return {
      {.name = "G", .steps = {{kNvrtc, "-G"}}, .taints = true},
      {.name = "O3", .steps = {{kNvrtc, "-Xptxas=-O3"}}},
      {.name = "ptxas-O0", .steps = {{kNvrtc, "-Xptxas=-O0"}}},
      {.name = "ptxas-O1", .steps = {{kNvrtc, "-Xptxas=-O1"}}},
      {.name = "ptxas-O2", .steps = {{kNvrtc, "-Xptxas=-O2"}}},
      {.name = "fast-min", .steps = {{kNvrtc, "--Ofast-compile=min"}}, .taints = true, .oldest_toolkit = 1209},
      {.name = "fast-mid", .steps = {{kNvrtc, "--Ofast-compile=mid"}}, .taints = true, .oldest_toolkit = 1209},
      {.name = "fast-max", .steps = {{kNvrtc, "--Ofast-compile=max"}}, .taints = true, .oldest_toolkit = 1206},
      {.name = "G-dopt", .steps = {{kNvrtc, "-G --dopt=on"}}},
      {.name = "regs32", .steps = {{kNvrtc, "--maxrregcount=32"}}},
      {.name = "regs64", .steps = {{kNvrtc, "--maxrregcount=64"}}},
      {.name = "rdc", .steps = {{kNvrtc, "-rdc=true"}, {kLinker}}},
      {.name = "raw-ptx",
       .steps = {{.flags = "-Xnvvm=-opt=0", .is_tested = false}, {.tool = kInliner, .is_tested = false}, {kPtxas}},
       .taints = true,
       .hunting_weight = 7},
      {.name = "next-nvvm",
       .steps = {{.arch = 100}, {.tool = kPtxas, .is_tested = false}},
       .oldest_toolkit = 1208,
       .hunting_weight = 30},
      {.name = "lto", .steps = {{kNvrtc, "-dlto"}, {kLinker}}, .hunting_weight = 3},
      {.name = "nvcc", .steps = {{kNvcc}}, .hunting_weight = 1},
      {.name = "lineinfo", .steps = {{kNvrtc, "-lineinfo"}}, .hunting_weight = 1},
      {.name = "debug-opt", .steps = {{kNvrtc, "-G --dopt=on"}}, .hunting_weight = 2},
      for_other_architecture(75),
      for_other_architecture(80),
      for_other_architecture(89),
      for_other_architecture(90),
      for_other_architecture(100, 1208),
      {.name = "sm_100-G", .steps = {{kNvrtc, "-G", 100}}, .taints = true, .oldest_toolkit = 1208, .hunting_weight = 1},
      for_other_architecture(120, 1208),
  };
}

bool BuildMode::uses(Tool tool) const { return std::ranges::count(steps, tool, &Step::tool) > 0; }

std::string BuildMode::flags() const {
  std::vector<std::string> words;
  for (const Step& step : steps) {
    if (step.arch != Arch())
      words.push_back("-arch=" + (only_compiles() ? step.arch.name() : step.arch.virtual_name()));
    if (!step.flags.empty()) words.push_back(step.flags);
  }
  return fmt::to_string(fmt::join(words, " "));
}

BuildTable::BuildTable(std::vector<BuildMode> rows) {
  for (BuildMode& row : rows) {
    const bool has_own_twin = row.is_hunted() && !row.only_compiles();
    if (has_own_twin) row.without_ptxas_optimiser = row.name + "-O0";
    rows_.push_back(row);
    if (!has_own_twin) continue;
    row.name = row.without_ptxas_optimiser;
    row.is_derived = true;
    std::string& flags = row.steps.back().flags;
    flags += flags.empty() ? "-Xptxas=-O0" : " -Xptxas=-O0";
    rows_.push_back(std::move(row));
  }
}

const BuildMode& BuildTable::named(std::string_view name) const {
  std::vector<std::string_view> names;
  for (const BuildMode& mode : rows_) {
    if (mode.name == name) return mode;
    if (!mode.is_derived) names.push_back(mode.name);
  }
  throw InputError(
      fmt::format("unknown build '{}'; the builds are {}, {}", name, fmt::join(names, ", "), kReferenceBuild));
}

const BuildTable& standard_builds() {
  static const BuildTable table(standard_rows());
  return table;
}

std::string obstacle_to_building(const Toolkit& toolkit, const BuildMode& mode) {
  if (toolkit.version < mode.oldest_toolkit) return "it is too old";
  if (mode.uses(Tool::kLinker) && !toolkit.has_linker()) return toolkit.linker().string() + " is missing or older";
  if (mode.uses(Tool::kNvcc) && !toolkit.tool("nvcc")) return "it has no nvcc";
  for (const Step& step : mode.steps) {
    if (step.arch != Arch() && !toolkit.supports(step.arch)) return "it has no " + step.arch.name();
  }
  return "";
}

void require_build(const Toolkit& toolkit, const BuildMode& mode) {
  if (const std::string obstacle = obstacle_to_building(toolkit, mode); !obstacle.empty()) {
    throw InputError(fmt::format("NVRTC {} has no build {}: {}", toolkit.name(), mode.name, obstacle));
  }
}

}  // namespace warpdiff
