#pragma once

#include <string>
#include <vector>

#include "generator/ir/op.h"
#include "generator/ir/type.h"

namespace warpdiff {

// An array variable's outermost extent is stated only where it is declared, so that it can change there alone.
// An expression that names the variable has this in its place.
inline constexpr uint32_t kUnstatedExtent = 0;

// Nothing converts by itself, except that a mutable pointer may stand for a const one.
// kVariable, kIndex, kField and kByte are places: they can be assigned to, and are loaded where a value is needed.
struct Expr {
  enum class Kind : uint8_t {
    kConstant,  // `bits`, of a scalar type.
    kBuiltin,   // The row `name` of kBuiltins; u32.
    kVariable,  // `name`.
    kIndex,     // operands[0], an array place or a pointer, at the integer operands[1].
    kField,     // Member `name` of the record place operands[0].
    kByte,      // Byte number operands[1] of operands[0], a place that is an integer or a 1-D array of them; u8.
    kAddress,   // Of the place operands[0]: a scalar or record that is not volatile, a bit-field or in a union.
    kApply,     // `op` on the operands, all of them evaluated.
    kChoose,    // operands[0] ? operands[1] : operands[2], scalars or pointers; only the chosen side is evaluated.
    // Function `name`. Unless it is pure, the call is the whole value of an Assign or Evaluate.
    // A reference parameter takes a place.
    kCall,
    // Through a pointer: operands[0] ? `name` : `other_name`, on the other operands. Otherwise as kCall.
    kCallEither,
    kSpace,  // The row `name` of kSpaceOps on the pointer operands[0].
  };
  Kind kind = Kind::kConstant;
  Type type = {};  // Stays at its default for a call that returns nothing.
  Word bits = 0;
  std::string name = {};
  std::string other_name = {};
  const Op* op = nullptr;
  std::vector<Expr> operands = {};

  [[nodiscard]] bool is_place() const {
    return kind == Kind::kVariable || kind == Kind::kIndex || kind == Kind::kField || kind == Kind::kByte;
  }
  [[nodiscard]] bool is_call() const { return kind == Kind::kCall || kind == Kind::kCallEither; }
  bool operator==(const Expr&) const = default;
};

enum class Builtin : uint8_t { kThread, kThreadX, kThreadY, kThreadZ, kLane, kBlock, kBlockSize, kBlocks };

struct BuiltinInfo {
  Builtin builtin;
  std::string_view name;
};

// "thread" counts through the block, x fastest; "lane" is that modulo 32.
inline constexpr auto kBuiltins = std::to_array<BuiltinInfo>({
    {Builtin::kThread, "thread"},
    {Builtin::kThreadX, "thread_x"},
    {Builtin::kThreadY, "thread_y"},
    {Builtin::kThreadZ, "thread_z"},
    {Builtin::kLane, "lane"},
    {Builtin::kBlock, "block"},
    {Builtin::kBlockSize, "block_size"},
    {Builtin::kBlocks, "blocks"},
});

enum class Space : uint8_t { kLocal, kShared, kGlobal, kConstant };

using Spaces = uint8_t;
constexpr Spaces only(Space space) { return static_cast<Spaces>(1 << static_cast<int>(space)); }
inline constexpr Spaces kAnySpace = 0xf;

// A query gives a bool: does the pointer point into `space`? The others give the pointer back by way of that space,
// and are undefined for a pointer into another.
struct SpaceOp {
  std::string_view name;
  Space space;
  bool is_query;
  std::string_view cuda;  // The emitter casts the result to the expression's type.
  Feature feature = Feature::kAddressSpaces;
  Target needs = {};
};

inline constexpr auto kSpaceOps = std::to_array<SpaceOp>({
    {"is_local", Space::kLocal, true, "__isLocal($0)"},
    {"is_shared", Space::kShared, true, "__isShared($0)"},
    {"is_global", Space::kGlobal, true, "__isGlobal($0)"},
    {"is_constant", Space::kConstant, true, "__isConstant($0)"},
    {"via_local", Space::kLocal, false, "__cvta_local_to_generic(__cvta_generic_to_local($0))"},
    {"via_shared", Space::kShared, false, "__cvta_shared_to_generic(__cvta_generic_to_shared($0))"},
    {"via_global", Space::kGlobal, false, "__cvta_global_to_generic(__cvta_generic_to_global($0))"},
    {"via_constant", Space::kConstant, false, "__cvta_constant_to_generic(__cvta_generic_to_constant($0))"},
    {"via_cluster",
     Space::kShared,
     false,
     "__cluster_map_shared_rank($0, __clusterRelativeBlockRank())",
     Feature::kClusters,
     {.arch = 90}},
});

}  // namespace warpdiff
