#pragma once

#include <string>
#include <vector>

#include "corpus/patterns/labels.h"
#include "corpus/patterns/pattern.h"

namespace warpdiff {

// As a cure's consumer: experiment has shown that the producer's value is wrong whatever consumes it.
inline constexpr const char* kAnyConsumer = "any consumer";
// As its producer: a value that is used elsewhere too, or a constant.
inline constexpr const char* kRepeatedValue = "a repeated value";
inline std::string constant_label(Word bits) { return kConstantLabel + (" " + std::to_string(bits)); }
// As a construct: the case fails only beside arithmetic that has no part in the wrong value.
inline constexpr const char* kBystander = "bystander";
// Likewise: the kernel is right without its final vote, so its warp has not come together again.
inline constexpr const char* kLostConvergence = "lost convergence";
// As a cure's consumer: the value that goes wrong is part of an array's index.
inline constexpr const char* kInIndex = "index";

// One place at which a remedy was seen to cure a case. Each end is the label that was seen, followed by those of the
// operations that fail in its place too. A remedy for a statement or a function has no producer.
struct Cure {
  Remedy remedy = Remedy::kOpaque;
  std::vector<std::string> consumer;
  std::vector<std::string> producer;

  bool operator==(const Cure&) const = default;
};

// Instructions without their registers, each as often as it occurs. The first word names it; the rest is its variant.
using Instructions = std::vector<std::string>;

// How the code of a cured twin differs from the failing code.
struct CodeChange {
  Instructions removed;
  Instructions added;

  bool operator==(const CodeChange&) const = default;
};

struct Twin {
  CodeChange ptx;
  CodeChange sass;

  bool operator==(const Twin&) const = default;
};

// What experiments on a fully reduced case have shown. It is all that decides whether two cases are one bug.
struct DedupEvidence {
  std::string stage;
  std::string code = {};  // A hash of what the failing build computes.
  Labels ptx = {};        // The instructions that it computes with.
  std::vector<Cure> cures = {};
  std::vector<Twin> twins = {};
  Labels culprit = {};                   // The PTX of a value alone, if it is wrong whatever consumes it.
  std::vector<Cure> culprit_cures = {};  // Those at that value and inside it.
  Labels constructs = {};
};

}  // namespace warpdiff
