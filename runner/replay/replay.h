#pragma once

#include <string>
#include <vector>

#include "runner/lab/judge.h"
#include "runner/replay/target.h"

namespace warpdiff {

// How to launch a .cu file's kernel, as the user typed it. What is empty keeps its default.
struct LaunchFlags {
  std::string kernel;
  std::string grid;
  std::string block;
  std::optional<uint32_t> dynamic_shared_bytes;
  std::vector<std::string> arguments;
};

struct Replay {
  Failure failure;  // Its verdict may be any.
  std::string title;
  Explanation explanation = {};
  std::string details = {};
};

// Runs the target in each build. A failure is confirmed in fresh processes, and explained.
Replay replay(const ReplayTarget& target, const LaunchFlags& flags, Lab& lab);

// One run of a program in each build, beside the interpreter's.
struct Comparison {
  Interpretation reference;
  std::vector<const BuildMode*> builds;
  std::vector<Observation> observations;
  Ruling ruling;
};

Comparison compare_builds(const ProgramTarget& target, Lab& lab);

// The result for a verdict that is no bug. `why` explains an invalid or flaky one.
Replay without_bug(Verdict verdict, const std::string& why = {});

}  // namespace warpdiff
