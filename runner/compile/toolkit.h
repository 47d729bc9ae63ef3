#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "generator/ir/target.h"

namespace warpdiff {

inline constexpr std::string_view kDeviceRuntimeFile = "libcudadevrt.a";  // Beside nvJitLink.

struct Toolkit {
  std::filesystem::path nvrtc;  // The library, with links resolved.
  std::filesystem::path root;
  int version = 0;                        // 1204 for 12.4.
  std::vector<int> archs;                 // 90 for sm_90.
  std::string release = {};               // "12.4.131"; empty if the library does not say.
  std::filesystem::path lone_ptxas = {};  // If that program is all there is. There is no NVRTC then.

  [[nodiscard]] const std::filesystem::path& path() const { return lone_ptxas.empty() ? nvrtc : lone_ptxas; }
  [[nodiscard]] std::optional<std::filesystem::path> ptxas() const {
    return lone_ptxas.empty() ? tool("ptxas") : lone_ptxas;
  }
  [[nodiscard]] std::string name() const;  // "12.4"
  [[nodiscard]] bool supports(Arch arch) const;
  // InputError, saying what it has, unless it does.
  void require(Arch arch) const;
  // One of this toolkit's own programs, such as "nvcc". PATH is not searched: it may hold another version.
  [[nodiscard]] std::optional<std::filesystem::path> tool(std::string_view program) const;
  // Where its nvJitLink is, if that is installed.
  [[nodiscard]] std::filesystem::path linker() const;
  // Whether that is there, and new enough for its NVRTC.
  [[nodiscard]] bool has_linker() const;
  // That, and libcudadevrt.a.
  [[nodiscard]] bool has_device_runtime() const;
  // Whether it has the headers of CUDA's C++ libraries.
  [[nodiscard]] bool has_headers() const;
  // Empty where only NVRTC is installed.
  [[nodiscard]] std::vector<std::filesystem::path> include_folders() const;
};

// InputError unless the path is a toolkit's root or a libnvrtc that loads. The library is loaded in a worker.
Toolkit open_toolkit(const std::filesystem::path& root_or_library);

// Also takes a ptxas program, or a root with one and no NVRTC.
Toolkit open_toolkit_or_ptxas(const std::filesystem::path& path);

// Every toolkit that loads, each once, in the order of candidate_nvrtcs.
std::vector<Toolkit> find_toolkits();

// The first of those, or a MachineError that says what to install.
Toolkit default_toolkit();

}  // namespace warpdiff
