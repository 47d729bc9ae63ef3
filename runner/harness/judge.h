#pragma once

#include <optional>
#include <span>
#include <string>

#include "generator/interp/interpret.h"
#include "runner/harness/harness.h"

namespace warpdiff {

// What one build did with a program or a user's file, held against whatever knows the right answer.
struct Testimony {
  const BuildMode* build;
  Outcome outcome;
  Refusal refusal;
  std::string_view log;
};

struct Ruling {
  Failure failure;           // Its verdict may be any; it has a build if that is a bug.
  std::string problem = {};  // Why the subject is invalid.
  size_t blamed = 0;         // Which of the testimonies, for a bug.
};

// Of several builds that fail, the last is blamed, unless it only blames the source.
Ruling judge(std::span<const Testimony> testimonies);

// For a program, with one observation for each build.
Ruling judge(const Interpretation& reference, std::span<const BuildMode* const> builds,
             std::span<const Observation> observations);

// Whether the builds all compiled and, if they ran, gave the same outputs.
bool are_unanimous(std::span<const Observation> observations);

}  // namespace warpdiff
