#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "corpus/verdict.h"

namespace warpdiff {

// Stands where a compiler's message would, and tells no bug from another.
inline constexpr std::string_view kNoMessage = "failure without a message";

// Stands there for a compile that was stopped at its memory cap.
inline constexpr std::string_view kRunawayMemory = "compile takes more than 4 GiB";

// What one build did with one program.
struct Outcome {
  Verdict verdict = Verdict::kAgree;
  std::string signature = {};  // The crash site, normalised message or driver error; empty for wrong values.

  [[nodiscard]] bool is_at_bad_address() const { return verdict == Verdict::kFault && signature.ends_with("_ADDRESS"); }

  // A crash site or a message names its bug. The same wrong value, fault or hang can have any cause.
  [[nodiscard]] bool names_its_bug() const {
    const bool is_from_compiler = verdict == Verdict::kCompilerCrash || verdict == Verdict::kCompilerError;
    // Such as "SIGSEGV in ptxas". Of a program that nvcc ran, no more is known.
    const bool lacks_site = verdict == Verdict::kCompilerCrash && signature.find(" in ") != std::string::npos;
    return is_from_compiler && !signature.empty() && signature != kNoMessage && !lacks_site;
  }

  auto operator<=>(const Outcome&) const = default;
};

// What must stay the same while a program is reduced or varied.
struct Failure {
  Outcome outcome;
  std::string build;

  [[nodiscard]] bool needs_running() const { return !fails_to_compile(outcome.verdict); }

  bool operator==(const Failure&) const = default;
};

inline constexpr const char* kDebugBuild = "G";
inline constexpr const char* kOptimisedBuild = "O3";

// The two builds that every CUDA programmer makes.
inline bool is_plain_build(std::string_view build) { return build == kDebugBuild || build == kOptimisedBuild; }
// The build to hold a failing one against.
inline std::string contrasting_build(std::string_view build) {
  return build == kDebugBuild ? kOptimisedBuild : kDebugBuild;
}

// How often a failure shows, in launches or in fresh compiler processes.
struct Rate {
  int failures = 1;
  int tries = 1;
  bool site_varies = false;  // Of a crash.

  [[nodiscard]] bool is_steady() const { return failures == tries && !site_varies; }
};

// So many tries that a failure of that rate is seldom missed.
int tries_for(const Rate& rate, const Failure& failure);
// Such as "in 5 of 64 launches". Empty for a steady failure.
std::string describe(const Rate& rate, const Failure& failure);

struct BuildVerdict {
  std::string build;
  std::string flags;
  Verdict verdict = Verdict::kAgree;
};

// Stages that only warpdiff's own detours have. Their failures are recorded and avoided, but are no findings.
inline constexpr std::string_view kRetargetedStage = "ptxas, only when retargeted";
inline constexpr std::string_view kOwnPtxStage = "unoptimised PTX, before ptxas";

inline bool is_for_filing(std::string_view stage) { return stage != kRetargetedStage && stage != kOwnPtxStage; }
inline bool is_in_ptxas(std::string_view stage) { return stage.starts_with("ptxas"); }

struct Explanation {
  std::string stage;  // The part of the compiler at fault.
  std::vector<BuildVerdict> builds;

  [[nodiscard]] bool is_for_filing() const { return warpdiff::is_for_filing(stage); }
};

}  // namespace warpdiff
