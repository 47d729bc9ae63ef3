#pragma once

#include <string>
#include <string_view>

namespace warpdiff {

// A host program's exit status if a library cannot be loaded.
inline constexpr int kReproCannotLoad = 3;

struct LibraryNames {
  std::string nvrtc = {};  // Such as "libnvrtc.so.13".
  int major = 0;           // Of the toolkit.
};

// Code that loads those functions of NVRTC, nvJitLink and the driver which `host_code` names, so that it needs neither
// CUDA's headers nor nvcc.
std::string bindings_for(std::string_view host_code, const LibraryNames& names);

}  // namespace warpdiff
