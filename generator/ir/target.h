#pragma once

#include <algorithm>
#include <compare>
#include <string>

namespace warpdiff {

// What a compiler is told to build for.
struct Arch {
  constexpr Arch(int number = 0, char suffix = 0) : number(number), suffix(suffix) {}

  int number;   // 90 for sm_90.
  char suffix;  // 'a' for just that GPU, 'f' for its family, or 0 for later GPUs of its generation too.

  [[nodiscard]] std::string suffix_text() const { return suffix == 0 ? "" : std::string(1, suffix); }
  [[nodiscard]] std::string name() const { return "sm_" + std::to_string(number) + suffix_text(); }
  [[nodiscard]] std::string virtual_name() const { return "compute_" + std::to_string(number) + suffix_text(); }
  auto operator<=>(const Arch&) const = default;
};

// What a program is built for or, as a requirement, the oldest that can build it.
struct Target {
  int arch = 0;                     // 90 for sm_90.
  int toolkit = 0;                  // 1204 for 12.4.
  bool has_device_runtime = false;  // And a linker for it.

  bool is_specific = false;  // As sm_90a: for that architecture alone, with instructions that later ones lack.
  bool has_headers = false;  // Those of CUDA's C++ libraries.

  [[nodiscard]] bool has_arch_for(const Target& needs) const {
    return needs.is_specific ? is_specific && arch == needs.arch : arch >= needs.arch;
  }
  [[nodiscard]] bool meets(const Target& needs) const {
    return has_arch_for(needs) && toolkit >= needs.toolkit && (has_device_runtime || !needs.has_device_runtime) &&
           (has_headers || !needs.has_headers);
  }
  // As a requirement.
  void raise_to(const Target& more) {
    arch = std::max(arch, more.arch);
    toolkit = std::max(toolkit, more.toolkit);
    is_specific |= more.is_specific;
    has_headers |= more.has_headers;
  }
  void set_arch(const Arch& to) {
    arch = to.number;
    is_specific = to.suffix == 'a';
  }
  // As a requirement: "sm_80 or newer", or "sm_90a".
  [[nodiscard]] std::string arch_text() const { return Arch(arch).name() + (is_specific ? "a" : " or newer"); }
  bool operator==(const Target&) const = default;
};

inline constexpr Target kDefaultTarget = {.arch = 90, .toolkit = 1300, .has_device_runtime = true, .has_headers = true};

}  // namespace warpdiff
