#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/tally.h"
#include "generator/gen/generate.h"
#include "generator/sweep/sweep.h"

namespace warpdiff {

enum class Source : uint8_t { kRandom, kPairs, kChains, kMutants };

struct SourceInfo {
  Source source;
  std::string_view strategy;  // In --strategy.
  std::string_view unit;      // What a position is called.
  uint64_t Positions::*position;
  size_t batch;  // Programs a module: enough to hide the fixed cost of a compile.
  int percent;   // Of its strategy's time.
};

inline constexpr auto kSources = std::to_array<SourceInfo>({
    {Source::kRandom, "random", "seed", &Positions::seed, 48, 100},
    {Source::kPairs, "sweep", "pair kernel", &Positions::pair_kernel, 6, 60},
    {Source::kChains, "sweep", "chain kernel", &Positions::chain_kernel, 4, 40},
    {Source::kMutants, "guided", "mutant", &Positions::mutant, 48, 100},
});

// The rows for the strategies named. With none named: all, or the one that follows a profile if there is one.
std::vector<const SourceInfo*> sources_for(std::vector<std::string> strategies, bool has_profile);

// Makes the program at any position of any source; for a mutant, the random one that may take its place. Thread-safe.
class ProgramMaker {
 public:
  explicit ProgramMaker(const GenerationOptions& options) : options_(options), sweep_(options) {}

  [[nodiscard]] Generated make(Source source, uint64_t position) const;
  [[nodiscard]] uint64_t pair_kernels_a_pass() const { return sweep_.kernels_a_pass(); }

 private:
  GenerationOptions options_;
  Sweep sweep_;
};

}  // namespace warpdiff
