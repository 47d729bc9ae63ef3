// Skeletons in which the threads of a block combine or order their values.
#include <bit>

#include "generator/gen/expressions.h"
#include "generator/gen/intrinsics.h"
#include "generator/gen/skeletons/scaffold.h"
#include "generator/gen/skeletons/skeletons.h"

namespace warpdiff::gen {
namespace {

const char* combiner_for(Context& context, Scalar type) {
  return is_float(type) ? context.rng.pick({"add", "add", "min", "max"})
                        : context.rng.pick({"add", "add", "add", "min", "max", "xor", "mul"});
}

// 1 << `exponent`, or `from` >> `exponent`.
Expr power_of_two(std::string_view family, uint32_t from, const Expr& exponent) {
  if (exponent.kind != Expr::Kind::kConstant) return shifted(family, word(from), exponent);
  return word(op_for(family, Scalar::kU32).evaluate({from, exponent.bits}));
}

void reduce_in_tree(Context& context, Scaffold& with, const Expr& slots, const Expr& value, const char* family) {
  const Expr own = element(slots, with.thread());
  context.assign(own, value);
  add_barrier(context);
  with.for_each(std::countr_zero(context.block_size()), [&](const Expr& level) {
    const Expr half = power_of_two("shr", context.block_size() / 2, level);
    add_under(context, with.is_below(with.thread(), half), [&] {
      with.set(own, compute(family, {own, element(slots, with.plus(with.thread(), half))}));
    });
    add_barrier(context);
  });
  with.set(value, element(slots, 0));
}

void reduce_by_warps(Context& context, Scaffold& with, const Expr& slots, const Expr& value, const char* family) {
  const char* shuffle = context.rng.pick({"shfl_down", "shfl_xor"});
  with.for_each(5, [&](const Expr& level) {
    with.set(value, compute(family, {value, add_shuffle(context, shuffle, value, power_of_two("shr", 16, level))}));
  });
  add_under(context, compute("eq", {builtin(Builtin::kLane), word(0)}),
            [&] { context.assign(element(slots, with.quotient(with.thread(), kWarpSize)), value); });
  add_barrier(context);
  with.for_each(context.block_size() / kWarpSize, [&](const Expr& warp) {
    with.set(value, compute(family, {value, element(slots, warp)}));
  });
}

// Afterwards each thread's `total` takes in those of all threads before it.
void scan_in_shared(Context& context, Scaffold& with, const Expr& total, const char* family) {
  const uint32_t size = context.block_size();
  const Expr slots = with.shared(total.type.scalar, 2 * size);
  with.for_each(std::countr_zero(size), [&](const Expr& level) {
    const Expr distance = power_of_two("shl", 1, level);
    const Expr own = with.at(with.remainder(level, 2), size, with.thread());
    context.assign(element(slots, own), total);
    add_barrier(context);
    add_under(context, compute("ge", {builtin(Builtin::kThread), distance}), [&] {
      with.set(total, compute(family, {element(slots, compute("sub", {own, cast(distance, own.type.scalar)})), total}));
    });
  });
}

// The same within each warp.
void scan_by_shuffles(Context& context, Scaffold& with, const Expr& total, const char* family) {
  const bool selects = context.rng.percent(40);
  with.for_each(5, [&](const Expr& level) {
    const Expr distance = power_of_two("shl", 1, level);
    const Expr sum = compute(family, {add_shuffle(context, "shfl_up", total, distance), total});
    const Expr takes_it = compute("ge", {builtin(Builtin::kLane), distance});
    if (selects) return with.set(total, select(takes_it, sum, total));
    add_under(context, takes_it, [&] { with.set(total, sum); });
  });
}

void swap_places(Context& context, Scaffold& with, const Expr& one, const Expr& other) {
  const Expr saved = with.keep(one);
  context.assign(one, other);
  context.assign(other, saved);
}

}  // namespace

void add_reduction(Context& context, Scaffold& with) {
  const Scalar type = with.number_type();
  const uint32_t count = with.is_written_out() ? with.count_for(22, 1, 48) : context.rng.between(1, 3);
  const uint32_t trips = context.rng.between(2, 5);
  const uint32_t threads = context.program.shape.threads();
  const uint32_t extent = trips * threads - context.rng.below(threads);
  const Expr source = with.input(with.storage_type(type), extent + count);
  const Expr slots = with.shared(type, context.block_size());
  const Registers totals = with.registers(type, count);
  std::vector<const char*> families;
  for (const Expr& total : totals.places) {
    families.push_back(combiner_for(context, type));
    with.set(total, convert(constant(Scalar::kI32, context.rng.below(3)), type));
  }
  const Loop over_grid = {
      .start = cast(with.thread_in_grid(), Scalar::kI32),
      .limit = cast(with.size(extent), Scalar::kI32),
      .stride = cast(compute("mul", {builtin(Builtin::kBlocks), builtin(Builtin::kBlockSize)}), Scalar::kI32)};
  add_counted_loop(context, over_grid, extent, [&](const Expr& item) {
    for (uint32_t index = 0; index < count; ++index) {
      const Expr& total = totals.places[index];
      with.set(total, compute(families[index], {total, convert(element(source, with.plus(item, index)), type)}));
    }
    with.hole(totals.places);
  });
  for (uint32_t index = 0; index < count; ++index) {
    if (index > 0) add_barrier(context);
    const auto reduce = can_shuffle(context, type) && context.rng.percent(70) ? reduce_by_warps : reduce_in_tree;
    reduce(context, with, slots, totals.places[index], families[index]);
    with.hole(totals.places);
  }
  with.finish(totals.places);
}

void add_scan(Context& context, Scaffold& with) {
  const Scalar type = with.number_type();
  const char* family = combiner_for(context, type);
  const bool is_segmented = context.rng.percent(35);
  const Registers items = with.loaded(type, with.count_for(6, 2, 64));
  const Expr heads = is_segmented ? with.keep(expression(context, Scalar::kU32, 1)) : word(0);
  with.for_each(items.size() - 1, [&](const Expr& before) {
    const Expr item = items[with.plus(before, 1)];
    const auto take_in = [&] { with.set(item, compute(family, {items[before], item})); };
    if (!is_segmented) return take_in();
    const Expr bit = power_of_two("shl", 1, cast(with.remainder(before, 32), Scalar::kI32));
    add_under(context, compute("eq", {compute("and", {heads, bit}), word(0)}), take_in);
  });
  with.hole(items.places);
  const Expr total = with.keep(items.places.back());
  (can_shuffle(context, type) ? scan_by_shuffles : scan_in_shared)(context, with, total, family);
  const Expr totals = with.shared(type, context.block_size());
  context.assign(element(totals, with.thread()), total);
  add_barrier(context);
  add_under(context, compute("gt", {builtin(Builtin::kThread), word(0)}), [&] {
    const Expr carried = with.keep(element(totals, compute("sub", {with.thread(), with.number(1)})));
    with.for_each(items.size(), [&](const Expr& item) {
      with.set(items[item], compute(family, {carried, items[item]}));
    });
    with.hole(items.places);
  });
  with.finish(items.places);
}

void add_sorting_network(Context& context, Scaffold& with) {
  Rng& rng = context.rng;
  const Scalar type = with.number_type();
  const uint32_t pairs = with.count_for(30, 1, 24);
  const uint32_t gap = rng.pick({1, 1, 3});
  const Registers keys = with.loaded(type, 2 * pairs + gap);
  const std::optional<Registers> payloads =
      rng.percent(40) ? std::optional(with.loaded(integer_type(context), keys.size())) : std::nullopt;
  const char* order = rng.pick({"lt", "gt", "le"});
  const uint32_t manner = payloads ? 2 : rng.below(3);
  const int exchange_size = payloads ? 7 : 3;
  with.for_each(with.count_for(exchange_size * static_cast<int>(pairs), 2, 12), [&](const Expr& pass) {
    with.for_each(pairs, [&](const Expr& pair) {
      const Expr first = with.at(pair, 2, with.remainder(pass, 2));
      const Expr second = with.plus(first, gap);
      const Expr is_wrong = compute(order, {keys[second], keys[first]});
      if (manner == 2) {
        return add_under(context, is_wrong, [&] {
          swap_places(context, with, keys[first], keys[second]);
          if (payloads) swap_places(context, with, (*payloads)[first], (*payloads)[second]);
        });
      }
      const auto picked = [&](const char* family, const Expr& if_wrong, const Expr& if_right) {
        return manner == 0 ? compute(family, {if_right, if_wrong}) : select(is_wrong, if_wrong, if_right);
      };
      const Expr lower = with.keep(picked("min", keys[second], keys[first]));
      with.set(keys[second], picked("max", keys[first], keys[second]));
      context.assign(keys[first], lower);
    });
    if (can_shuffle(context, type)) {
      // A bitonic step between lanes.
      const Expr& key = keys.places[rng.below(keys.size())];
      const Expr lanes = word(1U << rng.below(5));
      const Expr other = add_shuffle(context, "shfl_xor", key, lanes);
      const Expr is_low = compute("eq", {compute("and", {builtin(Builtin::kLane), lanes}), word(0)});
      with.set(key, select(is_low, compute("min", {key, other}), compute("max", {key, other})));
    }
    with.hole(keys.places);
  });
  with.finish(keys.places);
  if (payloads) with.finish(payloads->places);
}

void add_histogram(Context& context, Scaffold& with) {
  Rng& rng = context.rng;
  const uint32_t bins = rng.pick({4, 8, 16, 32});
  const Registers samples = with.loaded(integer_type(context), with.count_for(6, 2, 64));
  const Expr counts = with.shared(Scalar::kU32, bins);
  // Counters of a thread's own are indexed at run time, so they lie in local memory.
  const bool is_private = bins <= 8 && rng.percent(70);
  const Scalar counter = is_private ? integer_type(context) : Scalar::kU32;
  const Expr own = is_private ? context.declare_local('x', array_of({counter}, bins)) : counts;
  const auto add_atomically = [&](Expr place, Expr amount) {
    add_for_effect(context, intrinsic_named("@atomic_add"), {std::move(place), cast(std::move(amount), Scalar::kU32)});
  };
  const Expr is_counting = with.is_below(with.thread(), with.number(bins));
  add_under(context, is_counting, [&] { context.assign(element(counts, with.thread()), word(0)); });
  if (is_private)
    with.for_each(bins, [&](const Expr& bin) { context.assign(element(own, bin), constant(counter, 0)); });
  add_barrier(context);

  const uint32_t shift = rng.below(5);
  const bool skips_some = rng.percent(50);
  with.for_each(samples.size(), [&](const Expr& item) {
    const auto count = [&] {
      const Expr sample = shifted("shr", cast(with.varied(samples[item]), Scalar::kU32), shift);
      const Expr place = element(own, with.keep(wrapped_below(context, sample, bins)));
      const Expr weight = with.varied(constant(counter, 1));
      is_private ? context.assign(place, compute("add", {place, weight})) : add_atomically(place, weight);
    };
    skips_some ? add_under(context, compute("ne", {samples[item], leaf(context, samples[item].type.scalar)}), count)
               : count();
    if (rng.percent(30)) with.hole(samples.places);
  });
  if (is_private)
    with.for_each(bins, [&](const Expr& bin) { add_atomically(element(counts, bin), element(own, bin)); });
  add_barrier(context);
  const Expr merged = with.output(Scalar::kU32, bins);
  add_under(context, is_counting,
            [&] { add_atomically(element(merged, with.thread()), element(counts, with.thread())); });
}

}  // namespace warpdiff::gen
