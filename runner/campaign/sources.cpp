#include "runner/campaign/sources.h"

#include <fmt/format.h>

#include <algorithm>

#include "generator/input_error.h"
#include "generator/ir/usage.h"
#include "generator/rng.h"
#include "generator/sweep/memory_sweep.h"

namespace warpdiff {
namespace {

Generated with_features(Program program) {
  const FeatureSet features = features_of(program);
  return {std::move(program), features};
}

}  // namespace

std::vector<const SourceInfo*> sources_for(std::vector<std::string> strategies, bool has_profile) {
  if (strategies.empty() && has_profile) strategies = {"random"};
  for (const std::string& name : strategies) {
    if (std::ranges::find(kSources, name, &SourceInfo::strategy) == kSources.end()) {
      throw InputError(
          fmt::format("--strategy: this version has no strategy \"{}\"; it has random, sweep and guided", name));
    }
  }
  std::vector<const SourceInfo*> sources;
  for (const SourceInfo& row : kSources) {
    if (strategies.empty() || std::ranges::find(strategies, row.strategy) != strategies.end()) sources.push_back(&row);
  }
  return sources;
}

Generated ProgramMaker::make(Source source, uint64_t position, const FamiliesLeftOut& left_out) const {
  switch (source) {
    case Source::kRandom: return generate(position, options_);
    case Source::kMutants: return generate(scramble(position), options_);
    case Source::kPairs: return with_features(sweep_.kernel(position, left_out));
    case Source::kContexts: return with_features(contexts_.kernel(position, left_out));
    case Source::kTangles: return with_features(tangle_kernel(position, options_, left_out));
    case Source::kMemory: return with_features(memory_kernel(position, options_));
    case Source::kChains: break;
  }
  return with_features(chain_kernel(position, options_, left_out));
}

}  // namespace warpdiff
