#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "generator/emit/linkage.h"
#include "runner/compile/toolkit.h"

namespace warpdiff {

// One way to build a program. All of them must give the same results.
struct BuildMode {
  std::string_view name;   // In --builds and in stored findings.
  std::string_view flags;  // NVRTC's, separated by spaces.
  bool taints = false;     // It changes what later optimised compiles in the same process produce.
  bool links = false;      // Its output runs only after nvJitLink.
  int oldest_toolkit = 0;  // 1209 for 12.9.
  std::string_view summary;
};

// Leaves out the declarations of textures and the device runtime, which saves time in every compile.
inline constexpr std::string_view kMinimalFlag = "--minimal";

// In --builds: the interpreter, in the place of G.
inline constexpr std::string_view kReferenceBuild = "reference";

std::span<const BuildMode> all_modes();

// InputError, listing the modes, if there is none of that name.
const BuildMode& mode_named(std::string_view name);

// Whether the toolkit is new enough for the mode and, if it links, has nvJitLink.
bool can_build(const Toolkit& toolkit, const BuildMode& mode);

// Everything that NVRTC is given for this mode.
std::vector<std::string> nvrtc_flags(const BuildMode& mode, const Toolkit& toolkit, int arch, Linkage linkage = {});

// The nearest equivalent for nvcc, without input and output files. Of two register caps, the lower holds.
std::vector<std::string> nvcc_flags(const BuildMode& mode, int arch, Linkage linkage = {});

}  // namespace warpdiff
