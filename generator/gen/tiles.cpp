#include "generator/gen/tiles.h"

#include "generator/gen/expressions.h"
#include "generator/gen/objects.h"
#include "generator/gen/rules.h"
#include "generator/gen/shared.h"
#include "generator/ir/layout.h"

namespace warpdiff::gen {
namespace {

constexpr size_t kMostSharedBeforeTiles = size_t{24} << 10;
constexpr uint32_t kTileAlignment = 128;
constexpr uint32_t kInputStages = 4;

Tile global_tile(Context& context, Tile tile, Scalar element, bool is_input) {
  const uint32_t extent = tile.stages * tile.stage_bytes() / bytes_of(element);
  tile.array =
      context.declare_global(is_input ? 'b' : 'g', {.type = array_of({element}, extent),
                                                    .storage = Storage::kBuffer,
                                                    .is_const = is_input,
                                                    .is_restrict = is_input && context.chance(Feature::kRestrict, 50),
                                                    .fill = is_input ? Fill{.seed = context.rng.next()} : Fill{}});
  return tile;
}

Expr scaled(Context& context, const Expr& value, uint32_t factor, Scalar type) {
  if (value.kind == Expr::Kind::kConstant) return constant(type, value.bits * factor);
  const Scalar inside = context.rng.percent(70) ? type : Scalar::kU32;
  Expr converted = cast(value, inside);
  if (factor == 1) return cast(std::move(converted), type);
  return cast(compute(is_signed(inside) ? "mul_nsw" : "mul", {std::move(converted), constant(inside, factor)}), type);
}

Expr plus(Expr left, Expr right) {
  const Scalar type = left.type.scalar;
  if (left == constant(type, 0)) return right;
  if (right == constant(type, 0)) return left;
  return compute(is_signed(type) ? "add_nsw" : "add", {std::move(left), std::move(right)});
}

}  // namespace

bool has_room_for_tiles(const Context& context) {
  return in_whole_block(context) && shared_bytes(context.program) <= kMostSharedBeforeTiles;
}

Tile shared_tile(Context& context, uint32_t stages, uint32_t slots, uint32_t slot_bytes, Scalar element) {
  const uint32_t extent = slots * slot_bytes / bytes_of(element);
  const bool is_dynamic = can_size_at_launch(context) && context.chance(Feature::kDynamicShared, 70);
  const bool is_square = !is_dynamic && stages > 1 && context.chance(Feature::kArrays, 70);
  const Variable array = {
      .type = is_square ? array_of(array_of({element}, extent), stages) : array_of({element}, stages * extent),
      .storage = is_dynamic ? Storage::kDynamicShared : Storage::kShared,
      .alignment = context.has(Feature::kWgmma) ? kTileAlignment : context.rng.pick({16U, 16U, kTileAlignment})};
  return {context.declare_global('s', array), Space::kShared, stages, slots, slot_bytes};
}

Tile input_tile(Context& context, uint32_t slots, uint32_t slot_bytes) {
  return global_tile(context, {{}, Space::kGlobal, kInputStages, slots, slot_bytes}, Scalar::kU32, true);
}

Tile output_tile(Context& context, uint32_t slots, uint32_t slot_bytes, Scalar element) {
  return global_tile(context, {{}, Space::kGlobal, context.program.shape.blocks, slots, slot_bytes}, element, false);
}

Expr slot_of(Context& context, const Tile& tile, const Expr& stage, const Expr& slot, uint32_t part) {
  using enum Scalar;
  const Scalar type =
      context.chance(Feature::kInt64, 30) ? context.rng.pick({kU64, kI64}) : context.rng.pick({kU32, kI32});
  const uint32_t elements = tile.slot_elements();
  const Expr within = plus(scaled(context, slot, elements, type), constant(type, part));
  if (tile.array.type.extents.size() == 2) return element(element(tile.array, stage), within);
  if (context.rng.percent(50))
    return element(tile.array, plus(scaled(context, stage, tile.slots * elements, type), within));
  const Expr slots = plus(scaled(context, stage, tile.slots, kU32), slot);
  return element(tile.array, plus(scaled(context, slots, elements, type), constant(type, part)));
}

Expr input_stage(Context& context, const Expr& trip) {
  const Expr base = context.rng.percent(70) ? builtin(Builtin::kBlock) : uniform_expression(context, Scalar::kU32, 0);
  return compute("and", {plus(base, trip), word(kInputStages - 1)});
}

Expr any_slot(Context& context, const Tile& tile) {
  if (tile.slots == context.block_size() && context.rng.percent(70)) return permuted_thread(context);
  return convert(index_below(context, tile.slots), Scalar::kU32);
}

void fill_slot(Context& context, const Tile& tile, const Expr& stage, const Expr& slot, const Parameter& like) {
  const RowTest covers_slot = [&](const IntrinsicRow& row) {
    return can_use(row, tile.space) && row.parameters[0].bytes == tile.slot_bytes &&
           row.parameters.size() == 1 + tile.slot_elements() && row.parameters[1].value.type == Scalar::kU32;
  };
  if (has_row(context, Role::kStore, covers_slot) && context.rng.percent(75)) {
    std::vector<Expr> operands = {slot_of(context, tile, stage, slot)};
    while (operands.size() <= tile.slot_elements()) operands.push_back(draw_word_like(context, like));
    return add_for_effect(context, pick_row(context, Role::kStore, covers_slot), std::move(operands));
  }
  for (uint32_t part = 0; part < tile.slot_elements(); ++part) {
    Expr place = slot_of(context, tile, stage, slot, part);
    context.assign(std::move(place), draw_word_like(context, like));
  }
}

void read_slot(Context& context, const Tile& tile, const Expr& stage, const Expr& slot) {
  const RowTest fits = [&](const IntrinsicRow& row) {
    const uint32_t bytes = row.parameters[0].bytes;
    return can_use(row, Space::kShared) && bytes <= tile.slot_bytes && 2 * bytes >= tile.slot_bytes;
  };
  if (is_integer(tile.array.type.scalar) && has_row(context, Role::kLoad, fits) && context.rng.percent(70)) {
    const IntrinsicRow& row = pick_row(context, Role::kLoad, fits);
    return absorb_all(context, add_intrinsic(context, row, {slot_of(context, tile, stage, slot)}));
  }
  const Expr first = slot_of(context, tile, stage, slot);
  Expr digest = first;
  for (uint32_t part = 1; part < tile.slot_elements(); ++part) {
    const Expr& index = first.operands[1];
    digest = mixed(context, digest, element(first.operands[0], plus(index, constant(index.type.scalar, part))));
  }
  absorb(context, std::move(digest));
}

void read_stage(Context& context, const Tile& tile, const Expr& stage) {
  const Expr slot = any_slot(context, tile);
  const bool holds_matrices = tile.slot_bytes == 16 && context.frame.convergence.whole_warps;
  if (!holds_matrices || !has_row(context, Role::kMatrixLoad) || context.rng.percent(30))
    return read_slot(context, tile, stage, slot);
  const IntrinsicRow& row = pick_row(context, Role::kMatrixLoad);
  absorb_all(context, add_intrinsic(context, row, {slot_of(context, tile, stage, slot)}));
}

}  // namespace warpdiff::gen
