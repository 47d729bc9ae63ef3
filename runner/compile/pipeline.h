#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "generator/emit/linkage.h"
#include "runner/compile/modes.h"

// From a build's row to the flags that each of its tools is given.
namespace warpdiff {

enum class Artifact : uint8_t { kPtx, kLtoIr, kCubin };

struct ToolCall {
  Tool tool;
  Artifact output;
  std::vector<std::string> flags;  // The first is the architecture.

  [[nodiscard]] bool makes_second_file() const;
};

// Leaves out the declarations of textures and the device runtime, which saves time in every compile.
inline constexpr std::string_view kMinimalFlag = "--minimal";

// Code with children gets a linker even where the row has none. A second file gets a call of its own if the row links.
std::vector<ToolCall> pipeline_of(const BuildMode& mode, const Toolkit& toolkit, Arch arch, Linkage linkage = {});

// Cuts it short where ptxas would start. Without LTO, two files are then taken as one.
void stop_at_ptx(std::vector<ToolCall>& pipeline);

// The nearest equivalent for nvcc, without input and output files. Of two register caps, the lower holds.
std::vector<std::string> nvcc_flags(const BuildMode& mode, Arch arch, Linkage linkage = {});

}  // namespace warpdiff
