#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "generator/gen/generate.h"
#include "generator/ir/walk.h"

namespace warpdiff {

struct CoveringProgram {
  std::string origin;  // The flags of `warpdiff gen`.
  Program program;
};

// Generated programs that between them hold each intrinsic of the target so many times, as far as a bounded search
// finds them. A new row needs no more than this to be compiled and run by the tests.
inline std::vector<CoveringProgram> programs_covering_intrinsics(const Target& target, int times = 1) {
  constexpr uint64_t kMostSeedsForARow = 20000;
  std::vector<CoveringProgram> cover;
  std::map<const IntrinsicRow*, int> uses;
  uint64_t seed = 0;
  for (const IntrinsicRow& row : all_intrinsics()) {
    if (!target.meets(row.needs) || uses[&row] >= times) continue;
    std::string features = "-child-launches";
    for (const FeatureInfo& feature : kFeatures) {
      if (features_of(row).has(feature.feature)) features.append(",+").append(feature.name);
    }
    if (row.feature == Feature::kElect || row.role == Role::kRemoteAsyncStore || row.role == Role::kUnique) {
      features += target.arch >= 90 ? ",+bulk-copies" : "";
    }
    const GenerationOptions options = generation_options("memory", features, target);
    for (const uint64_t last = seed + kMostSeedsForARow; seed < last && uses[&row] < times; ++seed) {
      Program program = generate(seed, options).program;
      std::set<const IntrinsicRow*> held;
      for_each_intrinsic(program, [&](const Intrinsic& intrinsic) { held.insert(intrinsic.row); });
      if (std::ranges::none_of(held, [&](const IntrinsicRow* one) { return uses[one] < times; })) continue;
      for (const IntrinsicRow* one : held) ++uses[one];
      cover.push_back(
          {"--profile memory --features " + features + " --seed " + std::to_string(seed), std::move(program)});
    }
  }
  return cover;
}

}  // namespace warpdiff
