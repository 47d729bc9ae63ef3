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
};

// From --profile and --features ("+a,-b"), either of which may be empty. Throws InputError, listing the valid names.
GenerationOptions generation_options(std::string_view profile = {}, std::string_view features = {},
                                     Target target = kDefaultTarget);

struct Generated {
  Program program;
  FeatureSet features;  // Those it uses.
};

// A valid program with one right answer, for at least 4,096 threads.
Generated generate(uint64_t seed, const GenerationOptions& options);

}  // namespace warpdiff
