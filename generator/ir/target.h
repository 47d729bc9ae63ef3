#pragma once

namespace warpdiff {

// What a program is built for or, as a requirement, the oldest that can build it.
struct Target {
  int arch = 0;                     // 90 for sm_90.
  int toolkit = 0;                  // 1204 for 12.4.
  bool has_device_runtime = false;  // And a linker for it.

  [[nodiscard]] bool meets(const Target& needs) const {
    return arch >= needs.arch && toolkit >= needs.toolkit && (has_device_runtime || !needs.has_device_runtime);
  }
  bool operator==(const Target&) const = default;
};

inline constexpr Target kDefaultTarget = {.arch = 90, .toolkit = 1300, .has_device_runtime = true};

}  // namespace warpdiff
