#include "corpus/compiler_feature.h"

#include <fmt/format.h>

#include <algorithm>

#include "generator/rng.h"

namespace warpdiff {

CompilerFeatures guiding_among(CompilerFeatures features) {
  using enum FactKind;
  std::erase_if(features, [](CompilerFeature feature) {
    const FactKind kind = kind_of(feature);
    return kind != kSassForm && kind != kFused && kind != kConvergence && kind != kSpill;
  });
  return features;
}

void Facts::add(FactKind kind, std::string_view words) {
  uint64_t hash = 0;
  for (const char letter : words) hash = hash * 257 + static_cast<uint8_t>(letter);
  const auto feature = static_cast<CompilerFeature>(static_cast<uint64_t>(kind) << kFactHashBits |
                                                    scramble(hash) >> (64 - kFactHashBits));
  features_.push_back(feature);
  if (names_ != nullptr && !names_->contains(feature)) (*names_)[feature] = fmt::format("{} {}", name_of(kind), words);
}

CompilerFeatures Facts::features() && {
  std::ranges::sort(features_);
  return {features_.begin(), std::unique(features_.begin(), features_.end())};
}

}  // namespace warpdiff
