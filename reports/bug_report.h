#pragma once

#include <string>
#include <vector>

#include "corpus/record/bug.h"
#include "corpus/store/files.h"
#include "reports/differences.h"
#include "reports/listing.h"

namespace warpdiff {

// A reproducer's commands, and what came of running them.
struct Reproduction {
  std::string file;
  std::vector<std::string> commands;
  enum class Result : uint8_t { kShown, kNotShown, kNotRun } result = Result::kNotRun;
  std::string output = {};
  bool needs_nvcc = false;
  FileSet sources = {};  // What the commands read, beside kernel.cu.
};

struct StepFlags {
  std::string tool;
  std::vector<std::string> flags;
};

// What was gathered about a finding for its report.
struct Evidence {
  std::string kernel;
  std::vector<std::string> nvrtc_flags;
  Differences differences;                  // Of a mismatch.
  std::string log;                          // The compiler's, for any other failure.
  Listing failing;                          // Tidied, as is the next.
  Listing passing;                          // The nearest that does. Empty if none does.
  std::vector<Reproduction> reproductions;  // In the order tried; only the last can have shown the bug.
  std::vector<StepFlags> steps;             // Of the failing build.
  Arch target;                              // What its first step builds for.
  std::string cured_kernel;                 // The kernel with its workaround, if it has one.
  std::string symptom;
  std::filesystem::path nvrtc;  // The library that showed it.

  [[nodiscard]] std::string workaround_diff() const;
};

// report.md: what NVIDIA's bug form asks for.
std::string bug_report(const Dossier& finding, const Evidence& evidence, const Bug& bug = {});

// Whether G or O3 fails with that verdict.
bool shows_in_plain_cuda(const Failure& failure, const Explanation& explanation);

// Such as "fails: O3, regs32; passes: G, ptxas-O0".
std::string describe_builds(const Explanation& explanation);

}  // namespace warpdiff
