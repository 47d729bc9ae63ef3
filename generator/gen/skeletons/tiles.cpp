// Skeletons that stage tiles of their input in shared memory.
#include <bit>

#include "generator/gen/expressions.h"
#include "generator/gen/intrinsics.h"
#include "generator/gen/skeletons/scaffold.h"
#include "generator/gen/skeletons/skeletons.h"

namespace warpdiff::gen {
namespace {

// One factor of a product: `lines` rows of A or columns of B, of which a tile holds `depth` elements each.
class Factor {
 public:
  Factor(Context& context, Scaffold& with, Scalar type, uint32_t lines, uint32_t depth, uint32_t tiles, uint32_t stages)
      : context_(context),
        with_(with),
        lines_(lines),
        depth_(depth),
        is_transposed_(context.rng.percent(50)),
        pitch_((is_transposed_ ? lines : depth) + context.rng.pick({0, 0, 1})),
        stage_size_(pitch_ * (is_transposed_ ? depth : lines)),
        tile_(with.shared(type, stages * stage_size_)),
        line_length_(with.size(depth * tiles)) {
    const uint32_t extent = context.program.shape.blocks * lines * depth * tiles - context.rng.below(depth + 1);
    source_ = with.input(type, extent);
    limit_ = with.size(extent);
  }

  void load(const Expr& stage, const Expr& tile) {
    add_strided_loop(context_, lines_ * depth_, Loop::Form::kFor, [&](const Expr& item) {
      const Expr line = with_.quotient(item, depth_);
      const Expr step = with_.remainder(item, depth_);
      const Expr from = with_.at(with_.at(with_.block(), lines_, line), line_length_, with_.at(tile, depth_, step));
      with_.set(place(stage, line, step), with_.fetch(source_, from, limit_));
    });
  }

  [[nodiscard]] Expr place(const Expr& stage, const Expr& line, const Expr& step) const {
    const Expr within = is_transposed_ ? with_.at(step, pitch_, line) : with_.at(line, pitch_, step);
    return element(tile_, with_.at(stage, stage_size_, within));
  }

 private:
  Context& context_;
  Scaffold& with_;
  uint32_t lines_;
  uint32_t depth_;
  bool is_transposed_;
  uint32_t pitch_;
  uint32_t stage_size_;
  Expr tile_;
  Expr line_length_;
  Expr source_;
  Expr limit_;
};

}  // namespace

void add_matrix_product(Context& context, Scaffold& with) {
  Rng& rng = context.rng;
  const Scalar type = with.number_type();
  const Scalar stored = with.storage_type(type);
  const uint32_t depth = context.room() > 300 ? 4 : 2;
  const uint32_t rows = std::min<uint32_t>(with.count_for(static_cast<int>(depth + 1) * 6, 1, 8), rng.between(4, 8));
  const uint32_t columns = with.count_for(static_cast<int>((depth + 1) * (rows + 1)), 2, 12);
  const uint32_t across = context.block_size() > 64 ? 8 : 4;
  const uint32_t tiles = rng.between(2, 4);
  const uint32_t stages = bits_of(stored) < 64 && rng.percent(50) ? 2 : 1;
  Factor left(context, with, stored, context.block_size() / across * rows, depth, tiles, stages);
  Factor right(context, with, stored, across * columns, depth, tiles, stages);
  const Registers sums = with.registers(type, rows * columns);
  const Registers lefts = with.registers(type, rows);
  const Registers rights = with.registers(type, columns);
  const Expr row = with.keep(with.quotient(with.thread(), across));
  const Expr column = with.keep(with.remainder(with.thread(), across));

  const auto stage_of = [&](const Expr& tile) { return stages == 1 ? with.number(0) : with.remainder(tile, stages); };
  const auto load = [&](const Expr& tile) {
    const Expr stage = stage_of(tile);
    left.load(stage, tile);
    right.load(stage, tile);
  };
  with.for_each(sums.size(), [&](const Expr& cell) { with.set(sums[cell], constant(type, 0)); });
  if (stages == 2) load(with.number(0));
  with.repeat(tiles, [&](const Expr& tile) {
    add_barrier(context);
    if (stages == 1) {
      load(tile);
      add_barrier(context);
    } else {
      add_under(context, with.is_below(tile, with.size(tiles - 1)), [&] { load(with.plus(tile, 1)); });
    }
    const Expr stage = stage_of(tile);
    with.for_each(depth, [&](const Expr& step) {
      with.for_each(rows, [&](const Expr& i) {
        with.set(lefts[i], convert(left.place(stage, with.at(row, rows, i), step), type));
      });
      with.for_each(columns, [&](const Expr& j) {
        with.set(rights[j], convert(right.place(stage, with.at(j, across, column), step), type));
      });
      with.for_each(rows, [&](const Expr& i) {
        with.for_each(columns, [&](const Expr& j) {
          const Expr sum = sums[with.at(i, columns, j)];
          with.set(sum, with.multiply_add(lefts[i], rights[j], sum));
        });
      });
      with.hole(sums.places);
    });
  });
  with.finish(sums.places);
}

void add_stencil(Context& context, Scaffold& with) {
  Rng& rng = context.rng;
  const Scalar type = with.number_type();
  const uint32_t radius = rng.between(1, context.room() > 100 ? 4 : 2);
  const uint32_t taps = 2 * radius + 1;
  const uint32_t items = with.count_for(static_cast<int>(taps) + 4, 1, 16);
  const uint32_t width = items * context.block_size();
  const uint32_t extent = width * context.program.shape.blocks - rng.below(8);
  const Expr source = with.input(with.storage_type(type), extent);
  const Expr limit = with.size(extent);
  const Expr tile = with.shared(type, width + 2 * radius);
  const auto load = [&](const Expr& slot) {
    const Expr from = compute("sub", {with.at(with.block(), width, slot), with.number(radius)});
    with.set(element(tile, slot), convert(with.fetch(source, from, limit), type));
  };
  const bool is_striped = rng.percent(50);
  const auto own = [&](const Expr& item) {
    return is_striped ? with.at(item, context.block_size(), with.thread()) : with.at(with.thread(), items, item);
  };

  with.for_each(items, [&](const Expr& item) { load(with.plus(own(item), radius)); });
  add_under(context, with.is_below(with.thread(), with.number(radius)), [&] {
    load(with.thread());
    load(with.plus(with.thread(), width + radius));
  });
  const Registers weights = with.registers(type, taps);
  for (const Expr& weight : weights.places) {
    context.assign(weight, convert(rng.percent(60) ? constant(Scalar::kI32, rng.between(-4, 6))
                                                   : uniform_expression(context, Scalar::kI32, 0),
                                   type));
  }
  const Registers sums = with.registers(type, items);
  with.repeat(rng.between(1, 3), [&](const Expr&) {
    add_barrier(context);
    with.for_each(items, [&](const Expr& item) {
      context.assign(sums[item], constant(type, 0));
      with.for_each(taps, [&](const Expr& tap) {
        with.set(sums[item], with.multiply_add(weights[tap], element(tile, with.plus(own(item), tap)), sums[item]));
      });
      with.hole(std::array{sums[item]});
    });
    add_barrier(context);
    with.for_each(items, [&](const Expr& item) { with.set(element(tile, with.plus(own(item), radius)), sums[item]); });
  });
  with.finish(sums.places);
}

void add_transpose(Context& context, Scaffold& with) {
  Rng& rng = context.rng;
  const Scalar type = integer_type(context);
  const uint32_t items = std::bit_floor(with.count_for(7, 1, 8));
  const uint32_t columns = rng.pick({4, 8, 16, 32});
  const uint32_t rows = items * context.block_size() / columns;
  const uint32_t cells = rows * columns * context.program.shape.blocks;
  const uint32_t extent = cells - rng.below(columns);
  const Expr source = with.input(type, extent);
  const Expr target = with.output(type, cells);
  const Expr limit = with.size(extent);
  const Expr target_pitch = with.size(rows * context.program.shape.blocks);
  const uint32_t padding = rng.pick({0, 0, 1, 1, 2});
  const Expr tile = with.shared(type, rows * (columns + padding));
  const bool is_swizzled = padding == 0 && rng.percent(70);
  const auto cell = [&](const Expr& row, const Expr& column) {
    const Expr moved = is_swizzled ? compute("xor", {column, with.remainder(row, columns)}) : column;
    return element(tile, with.at(row, columns + padding, moved));
  };

  const Registers held = with.registers(type, items);
  with.for_each(items, [&](const Expr& item) {
    const Expr own = with.at(item, context.block_size(), with.thread());
    with.set(held[item], with.fetch(source, with.at(with.block(), rows * columns, own), limit));
  });
  with.hole(held.places);
  with.for_each(items, [&](const Expr& item) {
    const Expr own = with.keep(with.at(item, context.block_size(), with.thread()));
    const Expr row = with.quotient(own, columns);
    const Expr place = cell(row, with.remainder(own, columns));
    with.set(place, held[item]);
  });
  add_barrier(context);
  with.for_each(items, [&](const Expr& item) {
    const Expr own = with.at(item, context.block_size(), with.thread());
    const Expr row = with.keep(with.remainder(own, rows));
    const Expr column = with.quotient(own, rows);
    const Expr to = with.keep(with.at(column, target_pitch, with.at(with.block(), rows, row)));
    add_under(context, with.is_below(to, limit), [&] {
      with.set(held[item], cell(row, column));
      with.hole(std::array{held[item]});
      context.assign(element(target, to), held[item]);
    });
  });
}

}  // namespace warpdiff::gen
