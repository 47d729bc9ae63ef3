#pragma once

#include <string>
#include <vector>

#include "corpus/record/standing.h"
#include "runner/harness/judge.h"
#include "runner/replay/file_flags.h"
#include "runner/replay/target.h"

namespace warpdiff {

// The catalogued bug that a user's file matches.
struct KnownBug {
  std::string id;
  std::string workaround;
  std::vector<std::string> fixed_in;
};

struct Replay {
  Failure failure;  // Its verdict may be any.
  std::string title;
  Explanation explanation = {};
  std::string details = {};
  Rate rate = {};
  std::optional<Standing> standing = {};  // For a finding: of its bug, as is the next.
  Mark status = {};
  std::string source_line = {};  // "FILE:LINE". For a user's file, as is the next.
  std::optional<KnownBug> known_bug = {};
};

// Runs the target in each build. A failure is confirmed in fresh processes, and explained.
Replay replay(const ReplayTarget& target, const LaunchFlags& launch, Harness& harness, const FileFlags& flags = {});

// One run of a program in each build, beside the interpreter's.
struct Comparison {
  Interpretation reference;
  std::vector<const BuildMode*> builds;
  std::vector<Observation> observations;
  Ruling ruling;
};

Comparison compare_builds(const ProgramTarget& target, Harness& harness);

// The result for a verdict that is no bug. `why` explains an invalid or flaky one.
Replay without_bug(Verdict verdict, const std::string& why = {});

}  // namespace warpdiff
