#pragma once

#include <compare>
#include <span>
#include <string>
#include <vector>

namespace warpdiff {

struct Program;

// What a module asks of every build. It changes the code, so only programs that agree on it should share a module.
struct Linkage {
  bool has_children = false;  // It is relocatable, and linked with the device runtime.
  int register_cap = 0;
  bool is_spelled = false;
  bool is_cpp20 = false;
  bool has_headers = false;      // It includes the toolkit's.
  bool has_second_file = false;  // For the builds that link; see second_file.h.

  // The same for NVRTC and nvcc.
  [[nodiscard]] std::vector<std::string> flags() const;
  auto operator<=>(const Linkage&) const = default;
};

inline constexpr std::string_view kRelocatableFlag = "-rdc=true";
inline constexpr std::string_view kRegisterCapFlag = "--maxrregcount=";

Linkage linkage_of(const Program& program);
// One under which all can be built. It has the register cap of the first program with children.
Linkage linkage_of(std::span<const Program* const> programs);

}  // namespace warpdiff
