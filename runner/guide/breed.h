#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "corpus/tally.h"
#include "generator/gen/generate.h"
#include "generator/launch/launch.h"
#include "generator/rng.h"
#include "runner/guide/guide_worker.h"
#include "runner/guide/novelty.h"

namespace warpdiff {

// The options with the profile's certain features required, and those that it never draws forbidden. Mutation would
// otherwise drift away from a profile.
GenerationOptions held_to_profile(GenerationOptions options);

// Whether the program has all that the options require and nothing that they forbid. Text that is damaged does not.
bool fits(const Program& program, const GenerationOptions& options);
bool fits(std::string_view text, const GenerationOptions& options);

struct Offspring {
  Generated generated;
  std::optional<Digest> expected = {};  // Of a mutant.
};

// Steers a program round known bugs, or rejects it.
using Steer = std::function<bool(Program&)>;

// Makes the guided strategy's programs. Thread-safe.
class Nursery {
 public:
  explicit Nursery(const GenerationOptions& options) : options_(options), held_(held_to_profile(options)) {}

  // Makes a mutant for each order and `fresh` random programs, and gives the most promising that is accepted and, if
  // a mutant, defined. What becomes of them is counted in `mutations`.
  std::optional<Offspring> breed(std::span<const Parents> orders, int fresh, const Steer& steer, Rng& rng,
                                 Counts& mutations);

 private:
  const GenerationOptions options_;
  const GenerationOptions held_;
  Novelty novelty_;
};

}  // namespace warpdiff
