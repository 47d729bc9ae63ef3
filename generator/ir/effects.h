#pragma once

#include <vector>

#include "generator/ir/expr.h"

namespace warpdiff {

struct Stmt;

// The threads that must reach a statement together.
enum class Group : uint8_t {
  kThread,
  kMaskedWarp,  // Exactly the lanes that operand 0 names.
  kWarp,        // All 32.
  kWarpGroup,   // Four whole warps, from a multiple of 128 threads on.
  kBlock,
};

// The threads for which an atomic is atomic, or a release or an acquire counts.
enum class MemoryScope : uint8_t { kBlock, kCluster, kDevice };

// What a statement does beyond evaluating its operands and setting its results. Calls and bodies do not count.
struct Effects {
  bool reads = false;  // Through its memory operands, which lie in these spaces.
  bool writes = false;
  Spaces spaces = 0;
  MemoryScope scope = MemoryScope::kDevice;
  Group convergence = Group::kThread;
  bool orders = false;      // It makes accesses of one thread, or of one copy, come before those of another.
  bool waits = false;       // For threads that may be elsewhere in the code.
  bool is_pending = false;  // Its accesses go on after it has ended.
  bool is_kept = false;     // No output shows it, yet it reaches the compiler: a print, a launch, a hint.

  // Other threads count on it, or it counts on them.
  [[nodiscard]] bool cooperates() const { return convergence != Group::kThread || orders || waits || is_pending; }
  [[nodiscard]] bool any() const { return *this != Effects{}; }
  bool operator==(const Effects&) const = default;
};

Effects effects_of(const Stmt& stmt);

// The places that the statement sets to a value.
std::vector<const Expr*> results_of(const Stmt& stmt);
// The places whose addresses it takes. It may reach further into their arrays.
std::vector<const Expr*> memory_operands_of(const Stmt& stmt);
// Those at which it may change memory.
std::vector<const Expr*> memory_written_by(const Stmt& stmt);

}  // namespace warpdiff
