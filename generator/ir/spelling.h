#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "generator/ir/feature.h"

namespace warpdiff {

// Another way to write part of a program in C++, wherever it fits. It never changes the right answer, so only the
// emitter knows what it looks like. Same order as kSpellings.
enum class Spelling : uint8_t {
  kBases,
  kVirtualBases,
  kPolymorphic,
  kAnonymousUnions,
  kUnnamedBits,
  kAlignedMembers,
  kFieldPointers,
  kVirtualCalls,
  kMethodPointers,
  kBoxedCalls,
  kOperators,
  kMoveOnly,
  kPacks,
  kGenericLambdas,
  kFolds,
  kConstexpr,
  kBindings,
  kRangeFor,
  kTemplateUnrolling,
  kIfConstexpr,
  kEnums,
  kEmptyMembers,
  kTemplateLambdas,
  kClassConstants,
  kCooperativeGroups,
  kAtomicRef,
  kCudaBarrier,
  kCudaPipeline,
  kStdArrays,
  kStdTuples,
  kStdBits,
  kHalfTypes,
  kCub,
  kTwoFiles,
};

struct SpellingInfo {
  Spelling spelling;
  std::string_view name;   // In the text form; saved programs depend on it.
  std::string_view label;  // In titles and stored patterns.
  Feature feature;
};

inline constexpr auto kSpellings = std::to_array<SpellingInfo>({
    {Spelling::kBases, "bases", "multiple inheritance", Feature::kClasses},
    {Spelling::kVirtualBases, "virtual_bases", "virtual inheritance", Feature::kClasses},
    {Spelling::kPolymorphic, "polymorphic", "polymorphic class", Feature::kClasses},
    {Spelling::kAnonymousUnions, "anonymous_unions", "anonymous union", Feature::kClasses},
    {Spelling::kUnnamedBits, "unnamed_bits", "unnamed bit-field", Feature::kClasses},
    {Spelling::kAlignedMembers, "aligned_members", "over-aligned member", Feature::kClasses},
    {Spelling::kFieldPointers, "field_pointers", "pointer to data member", Feature::kClasses},
    {Spelling::kVirtualCalls, "virtual_calls", "virtual call", Feature::kClasses},
    {Spelling::kMethodPointers, "method_pointers", "pointer to member function", Feature::kClasses},
    {Spelling::kBoxedCalls, "boxed_calls", "struct of arguments", Feature::kClasses},
    {Spelling::kOperators, "operators", "overloaded operator", Feature::kClasses},
    {Spelling::kMoveOnly, "move_only", "move-only class", Feature::kClasses},
    {Spelling::kPacks, "packs", "recursive variadic template", Feature::kGenerics},
    {Spelling::kGenericLambdas, "generic_lambdas", "generic lambda", Feature::kGenerics},
    {Spelling::kFolds, "folds", "fold expression", Feature::kGenerics},
    {Spelling::kConstexpr, "constexpr", "constexpr function", Feature::kGenerics},
    {Spelling::kBindings, "bindings", "structured binding", Feature::kGenerics},
    {Spelling::kRangeFor, "range_for", "range-based for", Feature::kGenerics},
    {Spelling::kTemplateUnrolling, "template_unrolling", "loop unrolled by a template", Feature::kGenerics},
    {Spelling::kIfConstexpr, "if_constexpr", "if constexpr", Feature::kGenerics},
    {Spelling::kEnums, "enums", "scoped enum", Feature::kGenerics},
    {Spelling::kEmptyMembers, "empty_members", "no_unique_address member", Feature::kCpp20},
    {Spelling::kTemplateLambdas, "template_lambdas", "constrained template lambda", Feature::kCpp20},
    {Spelling::kClassConstants, "class_constants", "class as a template argument", Feature::kCpp20},
    {Spelling::kCooperativeGroups, "cooperative_groups", "cooperative group", Feature::kLibraries},
    {Spelling::kAtomicRef, "atomic_ref", "cuda::atomic_ref", Feature::kLibraries},
    {Spelling::kCudaBarrier, "cuda_barrier", "cuda::barrier", Feature::kLibraries},
    {Spelling::kCudaPipeline, "cuda_pipeline", "cuda::pipeline", Feature::kLibraries},
    {Spelling::kStdArrays, "std_arrays", "cuda::std::array", Feature::kLibraries},
    {Spelling::kStdTuples, "std_tuples", "cuda::std::tuple", Feature::kLibraries},
    {Spelling::kStdBits, "std_bits", "cuda::std bit function", Feature::kLibraries},
    {Spelling::kHalfTypes, "half_types", "half type", Feature::kLibraries},
    {Spelling::kCub, "cub", "CUB", Feature::kLibraries},
    {Spelling::kTwoFiles, "two_files", "second file", Feature::kSeparateFiles},
});

constexpr const SpellingInfo& info(Spelling spelling) { return kSpellings[static_cast<size_t>(spelling)]; }

// Each of these passes every call of a device function through a template, the first one innermost.
inline constexpr std::array kCallSpellings = {Spelling::kPacks, Spelling::kStdTuples, Spelling::kBoxedCalls,
                                              Spelling::kMethodPointers, Spelling::kVirtualCalls};

// Each of these gives a new layout to the structs that no global, and so no host code, can see.
inline constexpr std::array kLayoutSpellings = {
    Spelling::kBases,       Spelling::kVirtualBases,   Spelling::kPolymorphic, Spelling::kAnonymousUnions,
    Spelling::kUnnamedBits, Spelling::kAlignedMembers, Spelling::kEmptyMembers};

}  // namespace warpdiff
