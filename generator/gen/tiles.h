#pragma once

#include "generator/gen/intrinsics.h"

// Arrays that are used as real kernels use tiles: in stages of equal slots, mostly one for each thread.
namespace warpdiff::gen {

struct Tile {
  Expr array;
  Space space;
  uint32_t stages;
  uint32_t slots;
  uint32_t slot_bytes;

  [[nodiscard]] uint32_t stage_bytes() const { return slots * slot_bytes; }
  [[nodiscard]] uint32_t slot_elements() const { return slot_bytes / bytes_of(array.type.scalar); }
};

// Whether the whole block is there, and has shared memory left for a few tiles.
bool has_room_for_tiles(const Context& context);
// Uninitialised.
Tile shared_tile(Context& context, uint32_t stages, uint32_t slots, uint32_t slot_bytes, Scalar element = Scalar::kU32);
// Read-only, with four stages. Only the kernel sees this and the next.
Tile input_tile(Context& context, uint32_t slots, uint32_t slot_bytes);
// Zeros, with a stage for each block.
Tile output_tile(Context& context, uint32_t slots, uint32_t slot_bytes, Scalar element = Scalar::kU32);

// Element `part` of the slot. The index is worked out in one of the ways that people write it.
Expr slot_of(Context& context, const Tile& tile, const Expr& stage, const Expr& slot, uint32_t part = 0);
// Of an input tile: one that depends on the block, and on `trip` unless that is 0.
Expr input_stage(Context& context, const Expr& trip);
// Below the tile's number of slots; other threads may get the same.
Expr any_slot(Context& context, const Tile& tile);

// Stores to all of the slot. The words are as `like` would have them.
void fill_slot(Context& context, const Tile& tile, const Expr& stage, const Expr& slot, const Parameter& like = {});
// Makes the outputs depend on that slot of a shared tile.
void read_slot(Context& context, const Tile& tile, const Expr& stage, const Expr& slot);
// The same for any slot. Whole warps may load matrices.
void read_stage(Context& context, const Tile& tile, const Expr& stage);

}  // namespace warpdiff::gen
