#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace warpdiff {

// What becomes of one of nvcc's flags.
enum class FlagFate : uint8_t {
  kForBoth,      // NVRTC knows it too.
  kForNvcc,      // It bears on device code, and NVRTC lacks it.
  kForHost,      // It changes no device code. Only nvcc gets it.
  kPartOfBuild,  // Each build has its own form of it.
  kTarget,
  kRefused,  // It chooses the build, or makes something other than code to run.
};

enum class FlagValue : uint8_t { kNone, kWord, kList, kPath, kPathList };

struct NvccFlag {
  std::string_view name;
  std::string_view long_name;
  FlagFate fate;
  FlagValue value = FlagValue::kNone;
};

// All that `nvcc --help` lists, and a few that it does not.
std::span<const NvccFlag> nvcc_flag_table();
// By either name. Null if there is none.
const NvccFlag* find_nvcc_flag(std::string_view name);

}  // namespace warpdiff
