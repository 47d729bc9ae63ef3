#include "runner/campaign/hunts.h"

#include <fmt/format.h>

#include <algorithm>

#include "generator/input_error.h"
#include "generator/ir/intrinsic.h"

namespace warpdiff {
namespace {

constexpr int kOrdinaryWeight = 44;
// The interpreter is several times quicker than -G, so -G need only be built to find its own bugs.
constexpr int kDebugWeight = 5;

void keep_possible_sources(Hunt& hunt) {
  std::erase_if(hunt.sources, [&](const SourceInfo* source) { return !options_of(*source, hunt.generation); });
}

Hunt ordinary_hunt(const CampaignOptions& options, const std::vector<const BuildMode*>& builds, int weight) {
  std::vector<std::string_view> names;
  for (const BuildMode* mode : builds) names.push_back(mode->name);
  Hunt hunt = {fmt::to_string(fmt::join(names, ",")), nullptr, weight, options.generation, options.sources, builds};
  keep_possible_sources(hunt);
  return hunt;
}

// Nothing before ptxas looks inside it.
void leave_out_inline_ptx(GenerationOptions& generation) {
  using enum Feature;
  for (const Feature feature : {kPtx, kVideo, kHalf, kFp8, kAsyncCopies, kMbarriers, kBulkCopies, kNamedBarriers,
                                kElect, kMatrixMoves, kTensorCores, kWgmma}) {
    if (!generation.required.has(feature)) generation.allowed.remove(feature);
  }
}

bool brings_intrinsics(const Arch& later, const Arch& at_hand) {
  return at_hand.number < later.number &&
         std::ranges::any_of(all_intrinsics(), [&](const IntrinsicRow& row) { return row.needs.arch == later.number; });
}

// The hunted builds that a campaign takes when none is named.
std::vector<const BuildMode*> default_hunts(const Testbed& testbed) {
  std::vector<const BuildMode*> modes;
  for (const BuildMode& mode : testbed.table->all()) {
    if (!mode.is_hunted() || mode.is_derived || !can_build(testbed.toolkit, mode)) continue;
    const Arch own = mode.steps.front().arch;
    // PTX for another architecture is worth assembling for this one only to run it.
    const bool suits = mode.only_compiles() ? (testbed.gpu ? brings_intrinsics(own, testbed.arch) : own != testbed.arch)
                                            : own == Arch() || (testbed.gpu && testbed.arch < own);
    if (suits) modes.push_back(&mode);
  }
  return modes;
}

}  // namespace

std::vector<Hunt> hunts_of(const CampaignOptions& options) {
  std::vector<Hunt> hunts;
  const Testbed& testbed = options.testbeds.front();
  if (options.compares_builds) {
    hunts.push_back(
        ordinary_hunt(options, testbed.bulk_builds(), options.hunts_by_default ? kDebugWeight : kOrdinaryWeight));
  }
  if (options.hunts_by_default)
    hunts.push_back(ordinary_hunt(options, {&testbed.mode(kOptimisedBuild)}, kOrdinaryWeight));
  // Guidance follows the code of O3.
  std::vector<const SourceInfo*> sources = options.sources;
  std::erase_if(sources, [](const SourceInfo* source) { return source->source == Source::kMutants; });
  for (const BuildMode* mode : options.hunts_by_default ? default_hunts(testbed) : options.hunted) {
    Hunt hunt = {mode->name, mode, mode->hunting_weight, options.generation, sources, {mode}};
    try {
      Target target = testbed.target_of(*mode);
      target.is_specific &= mode->steps.front().arch == Arch();
      if (options.generation_for) hunt.generation = options.generation_for(target);
      if (!mode->steps.back().is_tested) leave_out_inline_ptx(hunt.generation);
      keep_possible_sources(hunt);
      if (hunt.sources.empty()) throw InputError("it does not take the strategy guided");
      hunts.push_back(std::move(hunt));
    } catch (const InputError& error) {
      if (!options.hunts_by_default) throw InputError(fmt::format("--builds {}: {}", mode->name, error.what()));
    }
  }
  return hunts;
}

std::vector<HuntedBuild> hunted_builds_in(const BuildTable& table) {
  std::vector<HuntedBuild> builds;
  for (const BuildMode& mode : table.all()) {
    if (mode.is_hunted()) builds.push_back({mode.name, !mode.uses(Tool::kPtxas), mode.taints});
  }
  return builds;
}

}  // namespace warpdiff
