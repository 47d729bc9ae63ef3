#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "generator/gen/generate.h"
#include "generator/rng.h"

namespace warpdiff {

struct Mutant {
  Program program;
  std::vector<std::string_view> mutators;  // Those applied, in order. The names last for ever.
};

// A valid program that keeps to the options and differs from the valid `parent` in many places. A parent with few
// threads gets a full launch, and a tiny one grows to several variants side by side.
// Nothing if no attempt succeeds, as when the parent has a feature that the options forbid.
// Nearly every mutant is defined, but only is_defined() can tell: one that is not has no right answer.
std::optional<Mutant> mutate(const Program& parent, const GenerationOptions& options, Rng& rng);

// The same, with statements and expression trees of `donor` planted in the parent.
std::optional<Mutant> cross_over(const Program& parent, const Program& donor, const GenerationOptions& options,
                                 Rng& rng);

// Runs the interpreter, which takes far longer than mutating.
bool is_defined(const Program& program);

}  // namespace warpdiff
