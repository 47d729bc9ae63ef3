#pragma once

#include "generator/gen/generate.h"
#include "generator/rng.h"

// The accesses that the memory sweep makes pairs of.
namespace warpdiff::memory_sweep {

enum class AccessKind : uint8_t { kElement, kByte, kView, kUnalignedView, kPtx, kVolatileOrOrdered, kCached, kAtomic };
inline constexpr uint64_t kAccessKinds = 8;

// A few aligned bytes that only one thread uses.
struct OwnBytes {
  Expr array;
  Space space;
  uint32_t size;
};

struct Access {
  const IntrinsicRow* row = nullptr;  // Null for an element or a byte.
  bool is_store = false;
  uint32_t bytes = 0;
  uint32_t alignment = 0;
};

// A plain element stands in for a kind that the space or the options rule out.
Access draw_access(AccessKind kind, bool is_store, const OwnBytes& own, const GenerationOptions& options, Rng& rng);

// Where statements go, and where their values come from.
struct Writer {
  Function& function;
  Block* block;
  std::function<Expr(Scalar)> value;

  Expr new_local(const Type& type) const;
  // `offset` is a u32 number of steps of the access's alignment. Gives what it has read.
  [[nodiscard]] std::vector<Expr> add(const Access& access, const OwnBytes& own, const Expr& offset, Rng& rng) const;
};

}  // namespace warpdiff::memory_sweep
