#include "generator/gen/prerequisites.h"

namespace warpdiff {
namespace {

using enum Feature;

struct Prerequisite {
  Feature feature;
  Feature needs;
};

constexpr auto kPrerequisites = std::to_array<Prerequisite>({
    {kDouble, kInt64},
    {kInt128, kInt64},
    {kMma, kInt64},
    {kRounding, kFloat},
    {kHalf, kFloat},
    {kHalf, kNarrow},
    {kUnroll, kLoops},
    {kGoto, kBranches},
    {kReturns, kBranches},
    {kRecursion, kFunctions},
    {kRecursion, kBranches},
    {kFunctionPointers, kFunctions},
    {kTemplates, kFunctions},
    {kDynamicShared, kShared},
    {kBitFields, kStructs},
    {kByteViews, kNarrow},
    {kConstructors, kStructs},
    {kStructParameters, kStructs},
    {kAddressSpaces, kPointers},
    {kClusters, kPointers},
    {kClusters, kShared},
    {kReturnBeforeBarrier, kReturns},
    {kReturnBeforeBarrier, kShared},
    {kFp8, kFloat},
    {kFp8, kNarrow},
    {kCacheHints, kInt64},
    {kGridConstants, kStructParameters},
    {kAsyncCopies, kShared},
    {kAsyncCopies, kBranches},
    {kMbarriers, kShared},
    {kMbarriers, kBranches},
    {kMbarriers, kInt64},
    {kBulkCopies, kMbarriers},
    {kNamedBarriers, kShared},
    {kNamedBarriers, kBranches},
    {kElect, kAtomics},
    {kMatrixMoves, kShared},
    {kWgmma, kBulkCopies},
    {kDistributedShared, kShared},
    {kChildLaunches, kBranches},
    {kChildLaunches, kPointers},
    {kPrintf, kBranches},
    {kLibraries, kIntrinsics},
    {kSeparateFiles, kFunctions},
});

}  // namespace

FeatureSet with_prerequisites(Feature feature) {
  FeatureSet features;
  features.add(feature);
  for (const Prerequisite& row : kPrerequisites) {
    if (row.feature == feature) features.add(with_prerequisites(row.needs));
  }
  return features;
}

}  // namespace warpdiff
