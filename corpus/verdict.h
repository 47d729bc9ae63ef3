#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace warpdiff {

enum class Verdict : uint8_t {
  kAgree,
  kCompiled,
  kMismatch,
  kCompilerCrash,
  kCompilerError,
  kCompilerTimeout,
  kLoadFailure,
  kFault,
  kHang,
  kFlaky,
  kInvalid,
};

// Scripts and stored findings depend on these words.
inline constexpr auto kVerdictNames =
    std::to_array<std::string_view>({"agree", "compiled", "mismatch", "compiler-crash", "compiler-error",
                                     "compiler-timeout", "load-failure", "fault", "hang", "flaky", "invalid"});

constexpr std::string_view name_of(Verdict verdict) { return kVerdictNames[static_cast<size_t>(verdict)]; }

constexpr bool is_pass(Verdict verdict) { return verdict == Verdict::kAgree || verdict == Verdict::kCompiled; }

// The verdicts that accuse the compiler.
constexpr bool is_bug(Verdict verdict) { return verdict >= Verdict::kMismatch && verdict <= Verdict::kHang; }

constexpr bool fails_to_compile(Verdict verdict) {
  return verdict >= Verdict::kCompilerCrash && verdict <= Verdict::kCompilerTimeout;
}

}  // namespace warpdiff
