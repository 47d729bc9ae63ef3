#include "runner/compile/modes.h"

#include <fmt/format.h>

#include <array>
#include <sstream>

#include "generator/input_error.h"

namespace warpdiff {
namespace {

constexpr auto kModes = std::to_array<BuildMode>({
    {.name = "G", .flags = "-G", .taints = true, .summary = "debug build: no optimisation in any stage"},
    {.name = "O3", .flags = "-Xptxas=-O3", .summary = "full optimisation"},
    {.name = "ptxas-O0", .flags = "-Xptxas=-O0", .summary = "optimised PTX, assembled without optimisation"},
    {.name = "ptxas-O1", .flags = "-Xptxas=-O1", .summary = "optimised PTX, assembled at level 1"},
    {.name = "ptxas-O2", .flags = "-Xptxas=-O2", .summary = "optimised PTX, assembled at level 2"},
    {.name = "fast-min",
     .flags = "--Ofast-compile=min",
     .taints = true,
     .oldest_toolkit = 1209,
     .summary = "without the slowest optimisations"},
    {.name = "fast-mid",
     .flags = "--Ofast-compile=mid",
     .taints = true,
     .oldest_toolkit = 1209,
     .summary = "without the slower optimisations"},
    {.name = "fast-max",
     .flags = "--Ofast-compile=max",
     .taints = true,
     .oldest_toolkit = 1206,
     .summary = "without most optimisations"},
    {.name = "G-dopt", .flags = "-G --dopt=on", .summary = "optimised, with debug information"},
    {.name = "regs32", .flags = "--maxrregcount=32", .summary = "optimised, in at most 32 registers"},
    {.name = "regs64", .flags = "--maxrregcount=64", .summary = "optimised, in at most 64 registers"},
    {.name = "rdc", .flags = "-rdc=true", .links = true, .summary = "optimised as relocatable code, then linked"},
});

}  // namespace

std::span<const BuildMode> all_modes() { return kModes; }

const BuildMode& mode_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const BuildMode& mode : kModes) {
    if (mode.name == name) return mode;
    names.push_back(mode.name);
  }
  throw InputError(
      fmt::format("unknown build '{}'; the builds are {}, {}", name, fmt::join(names, ", "), kReferenceBuild));
}

bool can_build(const Toolkit& toolkit, const BuildMode& mode) {
  return toolkit.version >= mode.oldest_toolkit && (!mode.links || exists(toolkit.linker()));
}

std::vector<std::string> nvcc_flags(const BuildMode& mode, int arch, Linkage linkage) {
  // Only optimised builds fuse a product with a sum, which would round differently.
  std::vector<std::string> flags = {fmt::format("-arch=sm_{}", arch), "--fmad=false"};
  std::istringstream words{std::string(mode.flags)};
  for (std::string word; words >> word;) {
    if (word.starts_with(kRegisterCapFlag)) {
      const int cap = std::stoi(word.substr(kRegisterCapFlag.size()));
      linkage.register_cap = linkage.register_cap > 0 ? std::min(linkage.register_cap, cap) : cap;
    } else if (word != kRelocatableFlag || !linkage.has_children) {
      flags.push_back(word);
    }
  }
  for (std::string& flag : linkage.flags()) flags.push_back(std::move(flag));
  return flags;
}

std::vector<std::string> nvrtc_flags(const BuildMode& mode, const Toolkit& toolkit, int arch, Linkage linkage) {
  std::vector<std::string> flags = nvcc_flags(mode, arch, linkage);
  flags.insert(flags.end(), {"--device-int128", "-w"});
  if (toolkit.version >= 1204 && !mode.links && !linkage.has_children) flags.emplace_back(kMinimalFlag);
  // Otherwise NVRTC starts the driver, and may answer from the driver's cache.
  if (toolkit.version >= 1209) flags.emplace_back("--no-cache");
  return flags;
}

}  // namespace warpdiff
