#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/tally.h"
#include "generator/gen/generate.h"
#include "generator/sweep/context_sweep.h"
#include "generator/sweep/sweep.h"

namespace warpdiff {

enum class Source : uint8_t {
  kRandom,
  kPairs,
  kContexts,
  kChains,
  kTangles,
  kMemory,
  kMutants,
  kLarge,
  kCpp,
  kLibraries
};

struct SourceInfo {
  Source source;
  std::string_view strategy;  // In --strategy.
  std::string_view unit;      // What a position is called.
  uint64_t Positions::*position;
  size_t batch;  // Programs a module: enough to hide the fixed cost of a compile.
  int weight;    // Its part of a hunt's time, until new bugs say otherwise.
  // The same in a hunted build. Most pairs are inline PTX, which takes the same way through every build.
  int hunted_weight;
  std::string_view profile = {};  // Its positions are the seeds of this one.

  // It starts at 0 and goes through a list, which each hunt needs whole.
  [[nodiscard]] bool is_walk() const {
    return source == Source::kPairs || source == Source::kContexts || source == Source::kMemory;
  }
};

inline constexpr auto kSources = std::to_array<SourceInfo>({
    {Source::kRandom, "random", "seed", &Positions::seed, 48, 20, 24},
    {Source::kPairs, "sweep", "pair kernel", &Positions::pair_kernel, 6, 11, 2},
    {Source::kContexts, "sweep", "context kernel", &Positions::context_kernel, 6, 3, 3},
    {Source::kChains, "sweep", "chain kernel", &Positions::chain_kernel, 4, 40, 42},
    {Source::kTangles, "sweep", "tangle kernel", &Positions::tangle_kernel, 8, 4, 10},
    {Source::kMemory, "sweep", "memory kernel", &Positions::memory_kernel, 6, 3, 3},
    {Source::kMutants, "guided", "mutant", &Positions::mutant, 48, 7, 0},
    {Source::kLarge, "realistic", "large kernel", &Positions::large_kernel, 4, 2, 3, "large"},
    {Source::kCpp, "realistic", "cpp kernel", &Positions::cpp_kernel, 32, 11, 12, "cpp"},
    // The headers take seconds, once for each module.
    {Source::kLibraries, "realistic", "library kernel", &Positions::library_kernel, 64, 1, 1, "libraries"},
});

// The rows for the strategies named. With none named: all, or with a profile or a size, `random`.
std::vector<const SourceInfo*> sources_for(std::vector<std::string> strategies, bool has_profile_or_size);

// The options for the source's programs. Nothing if they rule out its profile.
std::optional<GenerationOptions> options_of(const SourceInfo& source, GenerationOptions options);
// How many of its programs share a module.
size_t batch_of(const SourceInfo& source, const GenerationOptions& options);

// Makes the program at any position of any source; for a mutant, the random one that may take its place. Thread-safe.
class ProgramMaker {
 public:
  explicit ProgramMaker(const GenerationOptions& options) : options_(options), sweep_(options), contexts_(options) {}

  [[nodiscard]] Generated make(const SourceInfo& source, uint64_t position, const FamiliesLeftOut& left_out = {}) const;
  [[nodiscard]] uint64_t pair_kernels_a_pass() const { return sweep_.kernels_a_pass(); }

 private:
  GenerationOptions options_;
  Sweep sweep_;
  ContextSweep contexts_;
};

}  // namespace warpdiff
