#pragma once

#include <span>
#include <string_view>

#include "generator/ir/program.h"

namespace warpdiff {

struct Profile;

// What the user asked of generation. Each program draws its own subset and weights within this.
struct GenerationOptions {
  const Profile* profile = nullptr;  // Null mixes them all.
  FeatureSet allowed;
  FeatureSet required;  // In every program.
  Target target = kDefaultTarget;
  int size = 0;  // In statements. At 0, each program draws one that suits its profile.

  // Roughly the mean of the programs' sizes.
  [[nodiscard]] int usual_size() const;
};

inline constexpr int kLargestSize = 2000;
// Above this, a kernel is written in stages and runs on fewer threads.
inline constexpr int kLargestSmallSize = 70;

// From --profile and --features ("+a,-b"), either of which may be empty, and --size. Throws InputError, listing the
// valid names.
GenerationOptions generation_options(std::string_view profile = {}, std::string_view features = {},
                                     Target target = kDefaultTarget, int size = 0);

// The same options with that profile. Nothing if it cannot do without a feature that they rule out, or with one that
// they require.
std::optional<GenerationOptions> with_profile(GenerationOptions options, std::string_view profile);

struct Generated {
  Program program;
  FeatureSet features;            // Those it uses.
  std::string_view profile = {};  // If it was drawn from one.
};

// A valid program with one right answer, for at least 4,096 threads, or 512 if it is large.
Generated generate(uint64_t seed, const GenerationOptions& options);

}  // namespace warpdiff
