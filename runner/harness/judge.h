#pragma once

#include <optional>
#include <span>
#include <string>

#include "generator/interp/interpret.h"
#include "runner/harness/harness.h"

namespace warpdiff {

struct Ruling {
  Failure failure;      // Its verdict may be any; it has a build if that is a bug.
  std::string problem;  // Why the program is invalid.
};

// Whether the builds all compiled and, if they ran, gave the same outputs. One observation for each build.
bool are_unanimous(std::span<const Observation> observations);

// Lets the interpreter say which build is wrong. Of several, the last is blamed.
Ruling judge(const Interpretation& reference, std::span<const BuildMode* const> builds,
             std::span<const Observation> observations);

}  // namespace warpdiff
