#include "generator/gen/profiles.h"

#include <algorithm>

#include "generator/gen/recipes/recipes.h"
#include "generator/gen/skeletons/skeletons.h"

namespace warpdiff {
namespace {

// Its rules add many statements and bring other features with them, so it would crowd out a profile's own.
constexpr bool is_bulky(Feature feature) {
  return feature >= Feature::kMemoryViews && feature <= Feature::kDistributedShared;
}

// `own` come first, and so overrule the chances that all skeletons have.
Profile with_skeleton(std::string_view name, std::string_view summary, void (*skeleton)(gen::Context&, gen::Scaffold&),
                      std::vector<FeatureChance> own) {
  using enum Feature;
  // clang-format off
  own.insert(own.end(), {{kBranches, 100}, {kLoops, 100}, {kArrays, 100}, {kUnroll, 85}, {kRegisters, 65}, {kNarrow, 65},
      {kInt64, 50}, {kFloat, 30}, {kDouble, 10}, {kDivide, 35}, {kIdioms, 40}, {kProducts, 20}, {kIntrinsics, 15},
      {kFunctions, 45}, {kPointers, 30}, {kReturns, 20}, {kSwitch, 20}, {kGoto, 15}, {kStructs, 25}, {kBitFields, 8},
      {kVectors, 15}, {kByteViews, 15}, {kTables, 25}, {kShared, 35}, {kWarp, 20}, {kAtomics, 10}, {kRestrict, 40},
      {kBlockShapes, 15}, {kClasses, 6}, {kGenerics, 10}});
  // clang-format on
  return {name, summary, 0, 1, std::move(own), 2, nullptr, skeleton};
}

std::vector<Profile> make_profiles() {
  using enum Feature;
  // clang-format off
  return {
      {"arithmetic", "short fused patterns of common integer operations", 200, 1,
       {{kNarrow, 55}, {kInt64, 55}, {kProducts, 50}, {kIdioms, 70}, {kDivide, 20}, {kIntrinsics, 20},
        {kBranches, 30}, {kLoops, 20}, {kUnroll, 10}}, 3},
      {"intrinsics", "integer intrinsics and inline PTX among common operations", 140, 1,
       {{kNarrow, 55}, {kInt64, 45}, {kProducts, 35}, {kIdioms, 40}, {kIntrinsics, 50}, {kPacked, 40}, {kDpx, 30},
        {kPtx, 40}, {kVideo, 15}, {kInt128, 15}, {kBranches, 25}, {kLoops, 15}}, 3},
      {"floats", "float, double and half, with rounding modes and bit casts", 60, 2,
       {{kFloat, 100}, {kDouble, 40}, {kRounding, 45}, {kHalf, 35}, {kFp8, 20}, {kNarrow, 30}, {kIdioms, 50}, {kBranches, 40},
        {kLoops, 20}, {kFunctions, 30}, {kArrays, 20}, {kPointers, 20}}, 3},
      {"control", "nested divergent branches, loops, switches and returns", 100, 3,
       {{kBranches, 100}, {kLoops, 85}, {kSwitch, 45}, {kGoto, 50}, {kReturns, 40}, {kUnroll, 30}, {kLambdas, 15},
        {kTables, 30}, {kNarrow, 30}, {kInt64, 20}, {kFunctions, 15}, {kRegisters, 8}}, 2},
      {"goto", "loops with two entries and forward jumps, around simple statements", 160, 1,
       {{kGoto, 100}, {kLoops, 100}, {kTables, 70}, {kNarrow, 75}, {kSwitch, 10}, {kReturns, 10}, {kInt64, 10}}, 2},
      {"shared", "threads that exchange data across barriers", 60, 4,
       {{kShared, 100}, {kBranches, 85}, {kLoops, 55}, {kFunctions, 40}, {kPointers, 40}, {kAtomics, 30},
        {kReturns, 40}, {kTables, 25}, {kDynamicShared, 25}, {kCountingBarriers, 25}, {kBlockShapes, 30},
        {kNarrow, 40}, {kInt64, 25}, {kStructs, 20}, {kVectors, 15}, {kArrays, 20}, {kVolatile, 15}}, 2},
      {"calls", "device functions with values, references and pointers in and out", 60, 4,
       {{kFunctions, 100}, {kBranches, 75}, {kReturns, 55}, {kPointers, 55}, {kLoops, 35}, {kRecursion, 20},
        {kFunctionPointers, 20}, {kTemplates, 25}, {kLambdas, 20}, {kArrays, 30}, {kStructs, 30}, {kNarrow, 40},
        {kInt64, 25}, {kFloat, 20}, {kConstructors, 10}, {kRegisters, 10}}, 2},
      {"atomics", "atomics on shared and global memory under divergent conditions", 30, 4,
       {{kAtomics, 100}, {kShared, 65}, {kBranches, 85}, {kLoops, 40}, {kInt64, 45}, {kFunctions, 30},
        {kPointers, 35}, {kReturns, 20}, {kBlockShapes, 20}}, 2},
      {"tables", "__constant__ tables under uniform, divergent and table-of-table indices", 40, 4,
       {{kTables, 100}, {kNarrow, 75}, {kInt64, 30}, {kBranches, 60}, {kLoops, 60}, {kUnroll, 45}, {kFunctions, 40},
        {kReturns, 35}, {kShared, 20}, {kArrays, 25}, {kStructs, 15}, {kPointers, 20}}, 2},
      {"aggregates", "arrays, structs, unions, vectors and pointers into them", 70, 3,
       {{kStructs, 65}, {kArrays, 55}, {kBitFields, 30}, {kUnions, 20}, {kVectors, 35}, {kByteViews, 30},
        {kConstructors, 15}, {kStructParameters, 25}, {kPointers, 50}, {kAddressSpaces, 20}, {kClusters, 6},
        {kVolatile, 15}, {kRestrict, 25}, {kNarrow, 70}, {kInt64, 40}, {kFloat, 15}, {kBranches, 60}, {kLoops, 40},
        {kFunctions, 35}, {kShared, 20}, {kTables, 20}}, 2},
      {"warp", "shuffles, votes and reductions under full and partial masks", 40, 4,
       {{kWarp, 100}, {kBranches, 80}, {kLoops, 45}, {kShared, 30}, {kCountingBarriers, 25}, {kBlockShapes, 35},
        {kMma, 15}, {kFunctions, 20}, {kInt64, 25}, {kNarrow, 25}, {kGoto, 15}}, 2},
      {"memory", "views, cache hints, orders and wide atomics on arrays that ordinary code uses too", 90, 3,
       {{kMemoryViews, 75}, {kCacheHints, 45}, {kMemoryOrders, 40}, {kWideAtomics, 30}, {kAtomics, 35}, {kArrays, 80},
        {kByteViews, 45}, {kShared, 50}, {kBranches, 80}, {kLoops, 60}, {kUnroll, 25}, {kNarrow, 60}, {kInt64, 55},
        {kFloat, 20}, {kDouble, 8}, {kFunctions, 25}, {kPointers, 30}, {kReturns, 15}, {kRestrict, 20},
        {kGridConstants, 15}, {kAssumptions, 10}}, 2},
      {"assumptions", "arithmetic and branches on values of which the compiler is told true facts", 20, 2,
       {{kAssumptions, 100}, {kNarrow, 55}, {kInt64, 45}, {kIdioms, 60}, {kDivide, 35}, {kProducts, 35},
        {kIntrinsics, 30}, {kBranches, 55}, {kLoops, 35}, {kFloat, 15}, {kSwitch, 15}}, 3},
      {"pipelines", "asynchronous copies, mbarriers, and producer and consumer warps", 70, 3,
       {{kAsyncCopies, 70}, {kMbarriers, 35}, {kBulkCopies, 30}, {kNamedBarriers, 25}, {kElect, 30}, {kCacheHints, 50},
        {kMemoryViews, 50}, {kMatrixMoves, 20}, {kLoops, 90}, {kUnroll, 55}, {kDynamicShared, 35}, {kArrays, 40},
        {kInt64, 50}, {kDivide, 25}, {kNarrow, 25}, {kRestrict, 25}, {kFunctions, 15}, {kRegisters, 10}}, 2},
      {"tensor", "chains of matrix products, fed from registers and from shared memory", 90, 3,
       {{kTensorCores, 90}, {kMatrixMoves, 65}, {kWgmma, 50}, {kFloat, 80}, {kDouble, 25}, {kFp8, 25}, {kHalf, 25},
        {kAsyncCopies, 15}, {kMemoryViews, 40}, {kLoops, 70}, {kUnroll, 40}, {kBranches, 70}, {kWarp, 20},
        {kFunctions, 15}, {kRegisters, 15}}, 2},
      {"cluster", "blocks that read, write and send to each other's shared memory", 20, 3,
       {{kDistributedShared, 100}, {kMbarriers, 40}, {kBulkCopies, 40}, {kMemoryViews, 40}, {kBranches, 80},
        {kLoops, 50}, {kInt64, 45}, {kNarrow, 40}, {kDynamicShared, 25}, {kBlockShapes, 20}}, 2},
      {"together", "shared memory, functions, atomics, tables and returns in one kernel", 30, 6,
       {{kShared, 100}, {kFunctions, 100}, {kAtomics, 100}, {kTables, 100}, {kReturns, 100}, {kPointers, 65},
        {kLoops, 60}, {kStructs, 35}, {kNarrow, 45}, {kFloat, 20}, {kUnroll, 20}}, 2},
      {"launches", "child kernels launched from loops and branches, with printf and register caps", 12, 4,
       {{kChildLaunches, 100}, {kPrintf, 35}, {kRegisters, 40}, {kLoops, 80}, {kFunctions, 40}, {kStructs, 45},
        {kAtomics, 35}, {kReturns, 35}, {kShared, 25}, {kDivide, 35}, {kFloat, 25}, {kNarrow, 35}, {kInt64, 30},
        {kTables, 15}, {kVectors, 15}, {kSwitch, 15}, {kGoto, 15}, {kWarp, 10}}, 2},
      {"mixed", "any features, with equal chances", 50, 20, {{kBranches, 70}, {kLoops, 50}}, 3},
      // The seed classes. The dearer one is to compile, the smaller its share.
      {"shared-pointer-return", "a global struct's address passes through shared pointers to atomics", 12, 3,
       {{kShared, 100}, {kPointers, 100}, {kStructs, 100}, {kFunctions, 100}, {kAtomics, 100}, {kFloat, 100},
        {kRounding, 100}, {kLoops, 100}, {kBranches, 100}, {kUnroll, 60}, {kDouble, 15}, {kInt64, 25}, {kNarrow, 25},
        {kRestrict, 15}, {kBlockShapes, 15}, {kAddressSpaces, 10}}, 2, gen::add_shared_pointer_return},
      {"inlined-float-negate", "an inlined function of a small float array folds to minus zero", 15, 3,
       {{kFloat, 100}, {kFunctions, 100}, {kArrays, 100}, {kPointers, 100}, {kBranches, 100}, {kLoops, 35},
        {kUnroll, 10}, {kDouble, 25}, {kRounding, 20}, {kIdioms, 30}}, 2, gen::add_inlined_float_negate},
      {"child-launch-register-cap", "child launches from nested loops, in 32 registers", 6, 2,
       {{kChildLaunches, 100}, {kPrintf, 100}, {kRegisters, 100}, {kStructs, 100}, {kFloat, 100}, {kFunctions, 100},
        {kPointers, 100}, {kLoops, 100}, {kBranches, 100}, {kReturns, 100}, {kDivide, 65}, {kDouble, 15}, {kInt64, 25},
        {kNarrow, 25}}, 2, gen::add_child_launch_register_cap},
      {"constant-table-unroll", "144 inlined look-ups in constant byte tables, between barriers", 1, 2,
       {{kTables, 100}, {kNarrow, 100}, {kFunctions, 100}, {kReturns, 100}, {kBranches, 100}, {kShared, 100},
        {kLoops, 100}, {kUnroll, 100}, {kByteViews, 60}, {kDivide, 50}, {kGoto, 20}, {kInt64, 20}, {kArrays, 20},
        {kBlockShapes, 15}, {kRegisters, 10}}, 2, gen::add_constant_table_unroll},
      {"dead-return-barrier", "a return that is never taken, then divergent shared writes between barriers", 15, 3,
       {{kShared, 100}, {kBranches, 100}, {kReturns, 100}, {kLoops, 40}, {kNarrow, 30}, {kInt64, 20}, {kFloat, 15},
        {kBlockShapes, 20}, {kVolatile, 10}, {kArrays, 15}, {kFunctions, 15}}, 2, gen::add_dead_return_barrier},
      // Those of the strategy `realistic`, which are drawn only by name.
      {"cpp", "classes, templates and lambdas as other spellings of structs, calls and loops", 0, 3,
       {{kClasses, 70}, {kGenerics, 70}, {kCpp20, 35}, {kSeparateFiles, 15}, {kFunctions, 85}, {kStructs, 80},
        {kBranches, 85}, {kLoops, 70}, {kPointers, 55}, {kArrays, 45}, {kNarrow, 60}, {kInt64, 40}, {kFloat, 20},
        {kConstructors, 25}, {kBitFields, 15}, {kVectors, 20}, {kUnions, 8}, {kSwitch, 30}, {kReturns, 35},
        {kTemplates, 25}, {kLambdas, 15}, {kUnroll, 25}, {kShared, 20}, {kWarp, 15}, {kTables, 15}, {kGoto, 10},
        {kRegisters, 12}, {kStructParameters, 12}, {kVolatile, 8}}, 2},
      {"libraries", "cooperative groups, libcu++, half types and CUB in the place of intrinsics", 0, 2,
       {{kLibraries, 100}, {kGenerics, 25}, {kShared, 65}, {kWarp, 60}, {kAtomics, 50}, {kHalf, 35},
        {kCountingBarriers, 30}, {kArrays, 50}, {kFunctions, 50}, {kBranches, 80}, {kLoops, 60}, {kPointers, 30},
        {kStructs, 25}, {kNarrow, 45}, {kInt64, 45}, {kUnroll, 25}, {kRegisters, 10}, {kBlockShapes, 12}}, 2},
      {kLargeProfile, "each skeleton in turn", 0, 99, {}, 2},
      with_skeleton("matrix-product", "tiles, register accumulators and double buffering", gen::add_matrix_product,
                    {{kShared, 100}, {kFloat, 55}}),
      with_skeleton("stencil", "weighted neighbours in a tile with a halo", gen::add_stencil, {{kShared, 100}, {kFloat, 45}}),
      with_skeleton("transpose", "a padded or swizzled tile with ragged edges", gen::add_transpose, {{kShared, 100}}),
      with_skeleton("reduction", "grid-stride loops, then trees and shuffles", gen::add_reduction, {{kShared, 100}, {kWarp, 65}}),
      with_skeleton("scan", "prefix sums in a thread and across a block", gen::add_scan, {{kShared, 100}, {kWarp, 50}}),
      with_skeleton("sorting-network", "keys and payloads exchanged in registers", gen::add_sorting_network, {{kWarp, 40}}),
      with_skeleton("histogram", "private and shared counters", gen::add_histogram, {{kShared, 100}, {kAtomics, 100}}),
      with_skeleton("quantised-dot", "packed weights with scales and zero points", gen::add_quantised_dot, {{kNarrow, 90}, {kFloat, 50}}),
      with_skeleton("hash-rounds", "additions, rotations and logic on a wide state", gen::add_hash_rounds, {}),
      with_skeleton("multiword", "long sums, shifts and products with carries", gen::add_multiword, {{kProducts, 100}, {kInt64, 75}}),
      with_skeleton("state-machine", "a divergent switch in a loop over input", gen::add_state_machine, {{kSwitch, 100}}),
  };
  // clang-format on
}

}  // namespace

int Profile::percent_of(Feature feature) const {
  const auto listed = std::ranges::find(chances, feature, &FeatureChance::feature);
  if (listed != chances.end()) return listed->percent;
  return is_costly(feature) ? 0 : is_bulky(feature) ? other_percent / 3 : other_percent;
}

std::vector<const Profile*> skeleton_profiles(const FeatureSet& allowed) {
  std::vector<const Profile*> profiles;
  for (const Profile& row : all_profiles()) {
    if (row.skeleton != nullptr && !row.lacks(allowed)) profiles.push_back(&row);
  }
  return profiles;
}

std::optional<Feature> Profile::lacks(const FeatureSet& allowed) const {
  if (name == kLargeProfile && skeleton_profiles(allowed).empty()) return all_profiles().back().lacks(allowed);
  for (const auto& [feature, percent] : chances) {
    if ((recipe != nullptr || skeleton != nullptr || is_costly(feature)) && percent == 100 && !allowed.has(feature))
      return feature;
  }
  return std::nullopt;
}

std::span<const Profile> all_profiles() {
  static const std::vector<Profile> kProfiles = make_profiles();
  return kProfiles;
}

}  // namespace warpdiff
