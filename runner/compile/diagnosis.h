#pragma once

#include <string>
#include <string_view>

namespace warpdiff {

// What the log of a failed compile says. NVRTC's result code is the same for nearly every cause.
struct Diagnosis {
  enum class Cause : uint8_t { kSource, kCompiler, kMemory };
  Cause cause = Cause::kCompiler;
  std::string stage;
  std::string signature;     // The first error without its place, numbers and names. Empty if the log holds nothing.
  bool has_aborted = false;  // It broke off half-way, which can change what the process compiles afterwards.
};

Diagnosis diagnose(std::string_view log);

}  // namespace warpdiff
