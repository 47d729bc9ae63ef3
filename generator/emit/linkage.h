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

  // The same for NVRTC and nvcc.
  [[nodiscard]] std::vector<std::string> flags() const;
  auto operator<=>(const Linkage&) const = default;
};

inline constexpr std::string_view kRelocatableFlag = "-rdc=true";
inline constexpr std::string_view kRegisterCapFlag = "--maxrregcount=";

Linkage linkage_of(const Program& program);
// That of the first program with children, under which the others can be built too.
Linkage linkage_of(std::span<const Program* const> programs);

}  // namespace warpdiff
