#pragma once

#include <string>

#include "corpus/verdict.h"

namespace warpdiff {

// What one build did with one program.
struct Outcome {
  Verdict verdict = Verdict::kAgree;
  std::string signature = {};  // The crash site, normalised message or driver error; empty for wrong values.
  bool operator==(const Outcome&) const = default;
};

// What must stay the same while a program is reduced or varied.
struct Failure {
  Outcome outcome;
  std::string build;
  bool operator==(const Failure&) const = default;
};

}  // namespace warpdiff
