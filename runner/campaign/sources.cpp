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

std::vector<const SourceInfo*> sources_for(std::vector<std::string> strategies, bool has_profile_or_size) {
  if (strategies.empty() && has_profile_or_size) strategies = {"random"};
  for (const std::string& name : strategies) {
    if (std::ranges::find(kSources, name, &SourceInfo::strategy) == kSources.end()) {
      throw InputError(fmt::format(
          "--strategy: this version has no strategy \"{}\"; it has random, sweep, guided and realistic", name));
    }
  }
  std::vector<const SourceInfo*> sources;
  for (const SourceInfo& row : kSources) {
    if (strategies.empty() || std::ranges::count(strategies, row.strategy) > 0) sources.push_back(&row);
  }
  return sources;
}

std::optional<GenerationOptions> options_of(const SourceInfo& source, GenerationOptions options) {
  return source.profile.empty() ? options : with_profile(options, source.profile);
}

size_t batch_of(const SourceInfo& source, const GenerationOptions& options) {
  constexpr size_t kStatementsAModule = 1100;
  const bool follows_size = source.strategy != "sweep" && (source.profile.empty() || options.size > 0);
  return follows_size ? std::clamp<size_t>(kStatementsAModule / options.usual_size(), 1, source.batch) : source.batch;
}

Generated ProgramMaker::make(const SourceInfo& source, uint64_t position, const FamiliesLeftOut& left_out) const {
  switch (source.source) {
    case Source::kLarge:
    case Source::kCpp:
    case Source::kLibraries: return generate(position, options_of(source, options_).value());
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
