// Skeletons in which each thread works on words of its own.
#include <algorithm>

#include "generator/gen/expressions.h"
#include "generator/gen/rules.h"
#include "generator/gen/skeletons/scaffold.h"
#include "generator/gen/skeletons/skeletons.h"

namespace warpdiff::gen {
namespace {

Scalar limb_type(Context& context) { return context.chance(Feature::kInt64, 40) ? Scalar::kU64 : Scalar::kU32; }

Expr rotated(Context& context, const Expr& value) {
  const int width = bits_of(value.type.scalar);
  const uint32_t bits =
      context.rng.percent(30) ? 8 * context.rng.between(1, width / 8 - 1) : context.rng.between(1, width - 1);
  return compute(context.rng.pick({"or", "or", "xor", "add"}),
                 {shifted("shl", value, bits), shifted("shr", value, width - bits)});
}

// Field number `field` of `bits` bits, as an i32.
Expr unpacked(const Expr& packed, const Expr& field, uint32_t bits, bool is_signed_field) {
  const auto scaled = [&](int factor, uint32_t offset) {
    if (field.kind == Expr::Kind::kConstant) return constant(Scalar::kI32, field.bits * factor + offset);
    return compute("add_nsw",
                   {compute("mul_nsw", {field, constant(Scalar::kI32, factor)}), constant(Scalar::kI32, offset)});
  };
  if (is_signed_field)
    return shifted("shr", cast(shifted("shl", packed, scaled(-static_cast<int>(bits), 32 - bits)), Scalar::kI32),
                   32 - bits);
  return cast(compute("and", {shifted("shr", packed, scaled(static_cast<int>(bits), 0)), word((1U << bits) - 1)}),
              Scalar::kI32);
}

Expr round_function(Context& context, const Expr& a, const Expr& b, const Expr& c) {
  const Scalar type = a.type.scalar;
  switch (context.rng.below(6)) {
    case 0: return compute("xor", {compute("and", {a, b}), compute("and", {compute("not", {a}), c})});
    case 1: return compute("or", {compute("and", {a, b}), compute("and", {c, compute("or", {a, b})})});
    case 2: return compute("xor", {rotated(context, a), rotated(context, a)});
    case 3:
      return compute("mul", {compute("xor", {a, shifted("shr", a, context.rng.between(1, 31))}),
                             constant(type, context.rng.next() | 1)});
    case 4: return rotated(context, compute("add", {a, b}));
    default: return compute("xor", {a, compute("or", {b, compute("not", {c})})});
  }
}

// One limb of a sum or a difference, with the carry found in one of the ways that people write it.
void add_limb(Context& context, Scaffold& with, const Expr& limb, const Expr& other, const Expr& carry, bool subtracts,
              bool widens) {
  const Scalar type = limb.type.scalar;
  const char* family = subtracts ? "sub" : "add";
  if (widens) {
    const auto wide = [](const Expr& value) { return convert(value, Scalar::kU64); };
    const Expr total = with.keep(compute(family, {compute(family, {wide(limb), wide(other)}), wide(carry)}));
    context.assign(limb, convert(total, type));
    return context.assign(carry, convert(shifted("shr", total, subtracts ? 63 : 32), type));
  }
  const Expr first = with.keep(compute(family, {limb, other}));
  const Expr second = with.keep(compute(family, {first, carry}));
  const Expr by_first = subtracts ? compute("lt", {limb, other}) : compute("lt", {first, other});
  const Expr by_second = subtracts ? compute("lt", {first, carry}) : compute("lt", {second, first});
  context.assign(carry, compute(context.rng.pick({"or", "add"}), {convert(by_first, type), convert(by_second, type)}));
  with.set(limb, second);
}

void add_product_row(Context& context, Scaffold& with, const Registers& sums, const Registers& limbs,
                     const Expr& factor, const Expr& carry) {
  const Scalar type = factor.type.scalar;
  const bool widens = type == Scalar::kU32 && context.chance(Feature::kInt64, 60);
  with.for_each(limbs.size(), [&](const Expr& at) {
    if (widens) {
      const Expr total =
          with.keep(compute("add", {with.multiply_add(limbs[at], factor, convert(sums[at], Scalar::kU64)),
                                    convert(carry, Scalar::kU64)}));
      with.set(sums[at], convert(total, type));
      return context.assign(carry, convert(shifted("shr", total, 32), type));
    }
    const Expr low = with.keep(with.multiply_add(limbs[at], factor, carry));
    const Expr high =
        compute("add", {compute("mulhi", {limbs[at], factor}), convert(compute("lt", {low, carry}), type)});
    with.set(sums[at], compute("add", {sums[at], low}));
    context.assign(carry, compute("add", {high, convert(compute("lt", {sums[at], low}), type)}));
  });
}

}  // namespace

void add_quantised_dot(Context& context, Scaffold& with) {
  Rng& rng = context.rng;
  const uint32_t bits = rng.pick({2, 3, 4, 4, 6, 8});
  const uint32_t fields = std::min(32 / bits, 8U);
  const bool is_signed_field = rng.percent(40);
  const uint32_t rows = with.count_for(static_cast<int>(fields) + 6, 1, 48);
  const uint32_t groups = rng.between(2, 4);
  const uint32_t threads = context.program.shape.threads();
  const Scalar type = with.number_type();
  const Expr weights = with.input(Scalar::kU32, groups * rows * threads);
  const Expr scales = with.input(with.storage_type(Scalar::kF32), groups * rows);
  const Expr source = with.input(with.storage_type(Scalar::kF32), groups * fields * threads);
  const Expr zero_point = rng.percent(50) ? constant(Scalar::kI32, is_signed_field ? 0 : 1U << (bits - 1))
                                          : uniform_expression(context, Scalar::kI32, 0);
  const Expr own = with.keep(with.thread_in_grid());
  const Registers sums = with.registers(type, rows);
  const Registers activations = with.registers(Scalar::kI32, fields);
  with.for_each(rows, [&](const Expr& row) { context.assign(sums[row], constant(type, 0)); });
  with.repeat(groups, [&](const Expr& group) {
    with.for_each(fields, [&](const Expr& field) {
      const Expr from = with.at(with.at(own, groups, group), fields, field);
      with.set(activations[field], convert(element(source, from), Scalar::kI32));
    });
    with.for_each(rows, [&](const Expr& row) {
      const Expr packed = with.keep(element(weights, with.at(with.at(row, groups, group), threads, own)));
      const Expr dot = with.keep(constant(Scalar::kI32, 0));
      with.for_each(fields, [&](const Expr& field) {
        const Expr weight = compute("sub", {unpacked(packed, field, bits, is_signed_field), zero_point});
        with.set(dot, with.multiply_add(weight, activations[field], dot));
      });
      if (rng.percent(40)) with.hole(std::array{dot});
      with.set(sums[row], with.multiply_add(dot, element(scales, with.at(group, rows, row)), sums[row]));
    });
  });
  with.finish(sums.places);
}

void add_hash_rounds(Context& context, Scaffold& with) {
  Rng& rng = context.rng;
  const Scalar type = limb_type(context);
  const Registers state = with.loaded(type, context.room() > 100 ? rng.pick({8, 16, 32}) : 4);
  const Registers message = with.loaded(type, context.room() > 100 ? rng.pick({8, 16}) : 4);
  const auto word_of = [&](const Registers& words, const Expr& round, uint32_t offset) {
    return words[with.remainder(with.plus(round, offset), words.size())];
  };
  const uint32_t lag = rng.between(1, 3);
  with.repeat(rng.between(1, 3), [&](const Expr& trip) {
    with.for_each(with.count_for(4, 4, 400), [&](const Expr& round) {
      const std::array words = {word_of(state, round, 0), word_of(state, round, 1),   word_of(state, round, 2),
                                word_of(state, round, 3), word_of(message, round, 0), word_of(message, round, lag)};
      const auto& [a, b, c, d, next, later] = words;
      with.set(next, compute("add", {next, round_function(context, later, next, convert(trip, type))}));
      const Expr keyed = compute("add", {next, constant(type, rng.next())});
      with.set(a, compute("add", {compute("add", {a, keyed}), round_function(context, b, c, d)}));
      with.set(d, rotated(context, compute("xor", {d, a})));
      if (rng.percent(15)) with.hole(state.places);
    });
  });
  with.finish(state.places);
}

void add_multiword(Context& context, Scaffold& with) {
  Rng& rng = context.rng;
  const Scalar type = limb_type(context);
  const uint32_t count = with.count_for(30, 2, 24);
  const Registers sums = with.loaded(type, count);
  const Registers limbs = with.loaded(type, count);
  const Expr carry = with.keep(constant(type, 0));
  const auto add_all = [&](bool subtracts) {
    const bool widens = type == Scalar::kU32 && context.chance(Feature::kInt64, 50);
    with.for_each(count,
                  [&](const Expr& at) { add_limb(context, with, sums[at], limbs[at], carry, subtracts, widens); });
  };
  with.repeat(rng.between(1, 3), [&](const Expr&) {
    for (uint32_t steps = with.is_written_out() ? with.count_for(4 * static_cast<int>(count), 2, 16) : 4; steps > 0;
         --steps) {
      const Expr carried = with.keep(carry);
      context.assign(carry, constant(type, 0));
      switch (rng.below(5)) {
        case 0: add_all(rng.percent(50)); break;
        case 1:
          // As a modular reduction does.
          add_under(context,
                    compute("lor", {convert(carried, Scalar::kBool),
                                    compute("ge", {sums.places.back(), limbs.places.back()})}),
                    [&] { add_all(true); });
          break;
        case 2: {
          const uint32_t bits = rng.between(1, bits_of(type) - 1);
          with.for_each(count - 1, [&](const Expr& at) {
            const Expr above = shifted("shl", sums[with.plus(at, 1)], bits_of(type) - bits);
            with.set(sums[at], compute("or", {shifted("shr", sums[at], bits), above}));
          });
          break;
        }
        default:
          add_product_row(context, with, sums, limbs, with.keep(compute("add", {rng.pick(sums.places), carried})),
                          carry);
      }
      with.hole(sums.places);
    }
  });
  with.finish(sums.places);
  with.finish(std::array{carry});
}

void add_state_machine(Context& context, Scaffold& with) {
  Rng& rng = context.rng;
  const uint32_t states = std::clamp(context.room() / 10, 3, 48);
  const uint32_t length = rng.between(6, 12);
  const Scalar symbol_type = context.has(Feature::kNarrow) ? Scalar::kU8 : Scalar::kU32;
  const Expr text = with.input(symbol_type, length * context.program.shape.threads());
  const Expr start = with.keep(with.at(with.thread_in_grid(), length, with.number(0)));
  const Registers counters = with.loaded(with.number_type(), rng.between(2, 6));
  const Scalar state_type = integer_type(context);
  const Expr state = with.keep(cast(index_below(context, states), state_type));
  const auto any_state = [&] { return constant(state_type, rng.below(states)); };
  const Loop reading = {
      .form = rng.pick({Loop::Form::kFor, Loop::Form::kWhile, Loop::Form::kDo}),
      .start = constant(Scalar::kI32, 0),
      .limit = cast(with.size(length), Scalar::kI32),
      .condition = compute("ne", {state, constant(state_type, states)}),
      .unroll = context.chance(Feature::kUnroll, states > 8 ? 100 : 40) ? std::optional(1) : std::nullopt};
  add_counted_loop(context, reading, length, [&](const Expr& position) {
    const Expr symbol = with.keep(element(text, with.plus(start, position)));
    context.introduce({.place = symbol});
    Switch step = {context.new_name('L'), state, {}};
    for (uint32_t each = 0; each < states; ++each) {
      SwitchCase& arm =
          step.cases.emplace_back(SwitchCase{each + 1 < states ? std::optional<Word>(each) : std::nullopt});
      arm.body = nested(context, {}, [&] {
        const Expr& counter = counters.places[rng.below(counters.size())];
        with.set(counter, mixed(context, counter, expression(context, counter.type.scalar, 1)));
        with.hole(counters.places);
        const Expr test =
            rng.percent(50) ? compute("lt", {symbol, any_constant(context, symbol_type)}) : condition(context);
        const Expr next = rng.percent(8) ? constant(state_type, states) : any_state();
        if (rng.percent(50)) return context.assign(state, select(test, next, any_state()));
        add_under(context, test, [&] { context.assign(state, next); });
      });
      if (each + 1 == states || rng.percent(15)) continue;
      arm.body.push_back({Jump{Jump::Kind::kBreak, step.label}});
      ++context.statements;
    }
    context.append({std::move(step)});
  });
  with.finish(counters.places);
  with.finish(std::array{state});
}

}  // namespace warpdiff::gen
