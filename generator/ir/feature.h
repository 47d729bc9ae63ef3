#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <string_view>

namespace warpdiff {

// What `--features` switches and the campaign counts. Same order as kFeatures.
enum class Feature : uint8_t {
  kCore,
  kNarrow,
  kInt64,
  kFloat,
  kDouble,
  kDivide,
  kProducts,
  kIntrinsics,
  kPacked,
  kDpx,
  kInt128,
  kRounding,
  kHalf,
  kPtx,
  kVideo,
  kMma,
  kIdioms,
  kBranches,
  kLoops,
  kUnroll,
  kSwitch,
  kGoto,
  kReturns,
  kFunctions,
  kRecursion,
  kFunctionPointers,
  kLambdas,
  kTemplates,
  kShared,
  kDynamicShared,
  kAtomics,
  kTables,
  kArrays,
  kStructs,
  kBitFields,
  kUnions,
  kVectors,
  kByteViews,
  kConstructors,
  kStructParameters,
  kPointers,
  kAddressSpaces,
  kClusters,
  kVolatile,
  kRestrict,
  kRegisters,
  kBlockShapes,
  kWarp,
  kCountingBarriers,
  kReturnBeforeBarrier,
  kFp8,
  kMemoryViews,
  kCacheHints,
  kGridConstants,
  kAssumptions,
  kMemoryOrders,
  kWideAtomics,
  kAsyncCopies,
  kMbarriers,
  kBulkCopies,
  kNamedBarriers,
  kElect,
  kMatrixMoves,
  kTensorCores,
  kWgmma,
  kDistributedShared,
  kChildLaunches,
  kPrintf,
  kClasses,
  kGenerics,
  kCpp20,
  kLibraries,
  kSeparateFiles,
};

struct FeatureInfo {
  Feature feature;
  std::string_view name;
  std::string_view summary;
  bool by_default = true;
};

inline constexpr auto kFeatures = std::to_array<FeatureInfo>({
    {Feature::kCore, "core", "arithmetic, logic, shifts, comparisons, selects, min, max, abs, conversions; always on"},
    {Feature::kNarrow, "narrow", "8- and 16-bit integers"},
    {Feature::kInt64, "int64", "64-bit integers"},
    {Feature::kFloat, "float", "float"},
    {Feature::kDouble, "double", "double"},
    {Feature::kDivide, "divide", "integer division and remainder"},
    {Feature::kProducts, "products", "high, wide and 24-bit products"},
    {Feature::kIntrinsics, "intrinsics", "bit counts, permutes, funnel shifts, halving adds, dot products"},
    {Feature::kPacked, "packed", "the __v*2 and __v*4 family"},
    {Feature::kDpx, "dpx", "the DPX family"},
    {Feature::kInt128, "int128", "__int128"},
    {Feature::kRounding, "rounding", "float intrinsics with a rounding mode"},
    {Feature::kHalf, "half", "half and bfloat16, single and paired"},
    {Feature::kPtx, "ptx", "inline PTX"},
    {Feature::kVideo, "video", "PTX video instructions"},
    {Feature::kMma, "mma", "integer matrix products across a warp"},
    {Feature::kIdioms, "idioms", "expressions that compilers fuse, and their near misses"},
    {Feature::kBranches, "branches", "if and else"},
    {Feature::kLoops, "loops", "for, while and do, with break and continue"},
    {Feature::kUnroll, "unroll", "#pragma unroll"},
    {Feature::kSwitch, "switch", "switch with fall-through"},
    {Feature::kGoto, "goto", "forward jumps, goto loops and loops with two entries"},
    {Feature::kReturns, "returns", "early and divergent returns"},
    {Feature::kFunctions, "functions", "device functions"},
    {Feature::kRecursion, "recursion", "bounded recursion"},
    {Feature::kFunctionPointers, "function-pointers", "calls through a pointer"},
    {Feature::kLambdas, "lambdas", "capturing lambdas"},
    {Feature::kTemplates, "templates", "function templates"},
    {Feature::kShared, "shared", "shared memory and barriers"},
    {Feature::kDynamicShared, "dynamic-shared", "shared memory sized at launch"},
    {Feature::kAtomics, "atomics", "atomics on shared and global memory"},
    {Feature::kTables, "tables", "__constant__ tables"},
    {Feature::kArrays, "arrays", "local and two-dimensional arrays"},
    {Feature::kStructs, "structs", "structs and their copies"},
    {Feature::kBitFields, "bit-fields", "bit-fields"},
    {Feature::kUnions, "unions", "unions, read through the member last written"},
    {Feature::kVectors, "vectors", "vector types and wide loads"},
    {Feature::kByteViews, "byte-views", "integers read and written as bytes"},
    {Feature::kConstructors, "constructors", "copy constructors and destructors"},
    {Feature::kStructParameters, "struct-parameters", "structs as kernel parameters"},
    {Feature::kPointers, "pointers", "pointers and references"},
    {Feature::kAddressSpaces, "address-spaces", "address-space queries and conversions"},
    {Feature::kClusters, "clusters", "cluster-mapped shared memory"},
    {Feature::kVolatile, "volatile", "volatile variables"},
    {Feature::kRestrict, "restrict", "__restrict__ buffers"},
    {Feature::kRegisters, "registers", "register pressure, __launch_bounds__ and __maxnreg__"},
    {Feature::kBlockShapes, "block-shapes", "2-D and 3-D blocks, partial warps"},
    {Feature::kWarp, "warp", "shuffles, votes, match, reductions and __syncwarp"},
    {Feature::kCountingBarriers, "counting-barriers", "__syncthreads_count, _and and _or"},
    {Feature::kReturnBeforeBarrier, "return-before-barrier",
     "a divergent return taken before a barrier; CUDA is ambiguous about it", false},
    {Feature::kFp8, "fp8", "conversions to and from fp8, and other packed conversions"},
    {Feature::kMemoryViews, "memory-views", "loads and stores of up to 256 bits on any array, by memcpy or in PTX"},
    {Feature::kCacheHints, "cache-hints", "__ldg, cache operators, L2 policies and prefetches"},
    {Feature::kGridConstants, "grid-constants", "__grid_constant__ parameters"},
    {Feature::kAssumptions, "assumptions", "__builtin_assume of true facts, and __builtin_expect"},
    {Feature::kMemoryOrders, "memory-orders", "scopes, orders, fences, red, and messages by release and acquire"},
    {Feature::kWideAtomics, "wide-atomics", "16-bit, 128-bit, packed and float atomics"},
    {Feature::kAsyncCopies, "async-copies", "cp.async with zero fill, groups and ring buffers"},
    {Feature::kMbarriers, "mbarriers", "mbarriers, and producer and consumer warps that use them"},
    {Feature::kBulkCopies, "bulk-copies", "bulk copies and reductions, with transaction counts"},
    {Feature::kNamedBarriers, "named-barriers", "numbered barriers between some warps of a block"},
    {Feature::kElect, "elect", "work for the one lane that elect.sync picks"},
    {Feature::kMatrixMoves, "matrix-moves", "ldmatrix, stmatrix and movmatrix"},
    {Feature::kTensorCores, "tensor-cores", "mma.sync on int8, f16, bf16, tf32, fp8 and f64"},
    {Feature::kWgmma, "wgmma", "matrix products across four warps; only for sm_90a"},
    {Feature::kDistributedShared, "distributed-shared", "clusters of several blocks that share their shared memory"},
    {Feature::kChildLaunches, "child-launches", "kernels launched from the device, with -rdc=true and linking"},
    {Feature::kPrintf, "printf", "device printf"},
    {Feature::kClasses, "classes", "bases, virtual calls, pointers to members, operators and move-only types"},
    {Feature::kGenerics, "generics", "variadic templates, folds, constexpr, generic lambdas, bindings and ranges"},
    {Feature::kCpp20, "cpp20", "template lambdas, constraints, consteval and empty members, with -std=c++20"},
    {Feature::kLibraries, "libraries", "cooperative groups, libcu++, the half types and CUB; needs CUDA's headers"},
    {Feature::kSeparateFiles, "separate-files", "functions in a second file, in the builds rdc and lto"},
});

constexpr size_t index_of(Feature feature) { return static_cast<size_t>(feature); }
constexpr const FeatureInfo& info(Feature feature) { return kFeatures[index_of(feature)]; }

class FeatureSet {
 public:
  [[nodiscard]] bool has(Feature feature) const { return bits_[index_of(feature)]; }
  [[nodiscard]] bool has_all(const FeatureSet& other) const { return (other.bits_ & ~bits_).none(); }
  void add(Feature feature) { bits_.set(index_of(feature)); }
  void add(const FeatureSet& other) { bits_ |= other.bits_; }
  void remove(Feature feature) { bits_.reset(index_of(feature)); }
  bool operator==(const FeatureSet&) const = default;

 private:
  std::bitset<kFeatures.size()> bits_;
};

}  // namespace warpdiff
