#include "generator/gen/skeletons/scaffold.h"

#include <algorithm>
#include <bit>

#include "generator/gen/expressions.h"
#include "generator/gen/guard.h"
#include "generator/gen/intrinsics.h"
#include "generator/gen/objects.h"
#include "generator/gen/rules.h"
#include "generator/gen/stages.h"

namespace warpdiff::gen {
namespace {

using enum Scalar;

constexpr int kMostRolledCount = 8;
constexpr size_t kValuesInADigest = 6;

bool is_constant(const Expr& expr) { return expr.kind == Expr::Kind::kConstant; }

}  // namespace

Scaffold::Scaffold(Context& context, bool may_roll_loops)
    : context_(context),
      index_type_(context.chance(Feature::kInt64, 30) ? context.rng.pick({kU64, kI64})
                                                      : context.rng.pick({kI32, kI32, kU32})),
      is_written_out_(!may_roll_loops || context.rng.percent(40)),
      varied_percent_(context.rng.pick({2, 10, 30})),
      hole_percent_(context.rng.pick({15, 50, 90})),
      edge_rule_(context.rng.below(5)) {}

uint32_t Scaffold::count_for(int statements, int least, int most) {
  if (!is_written_out_) return context_.rng.between(least, std::max(least, std::min(most, kMostRolledCount)));
  return std::clamp(context_.room() * 2 / 3 / statements, least, most);
}

Scalar Scaffold::number_type() {
  const Scalar type = any_type(context_);
  return type == kBool || (bits_of(type) < 32 && context_.rng.percent(60)) ? word_type(context_) : type;
}

Scalar Scaffold::storage_type(Scalar computed) {
  if (is_integer(computed) && context_.rng.percent(50)) return computed;
  return context_.has(Feature::kNarrow) ? context_.rng.pick({kI8, kU8, kI16, kU16}) : word_type(context_);
}

Expr Scaffold::number(int64_t value) const { return constant(index_type_, value); }
Expr Scaffold::thread() const { return convert(builtin(Builtin::kThread), index_type_); }
Expr Scaffold::block() const { return convert(builtin(Builtin::kBlock), index_type_); }
Expr Scaffold::thread_in_grid() const { return at(block(), context_.block_size(), thread()); }

Expr Scaffold::plus(const Expr& left, const Expr& right) const {
  const Expr one = convert(left, index_type_);
  const Expr other = convert(right, index_type_);
  if (is_constant(one) && is_constant(other)) return constant(index_type_, one.bits + other.bits);
  if (one == number(0) || other == number(0)) return one == number(0) ? other : one;
  return compute(is_signed(index_type_) ? "add_nsw" : "add", {one, other});
}

Expr Scaffold::at(const Expr& major, const Expr& stride, const Expr& minor) const {
  const Expr count = convert(major, index_type_);
  if (is_constant(count) && is_constant(stride)) return plus(constant(index_type_, count.bits * stride.bits), minor);
  if (stride == number(1)) return plus(count, minor);
  return plus(compute(is_signed(index_type_) ? "mul_nsw" : "mul", {count, stride}), minor);
}

Expr Scaffold::at(const Expr& major, uint32_t stride, const Expr& minor) const {
  return at(major, number(stride), minor);
}

Expr Scaffold::quotient(const Expr& index, uint32_t divisor) {
  const Expr value = convert(index, index_type_);
  if (is_constant(value)) return number(static_cast<int64_t>(value.bits / divisor));
  if (context_.chance(Feature::kDivide, 70)) return compute("div", {value, number(divisor)});
  return shifted("shr", value, std::countr_zero(divisor));
}

Expr Scaffold::remainder(const Expr& index, uint32_t divisor) {
  const Expr value = convert(index, index_type_);
  if (is_constant(value)) return number(static_cast<int64_t>(value.bits % divisor));
  if (context_.chance(Feature::kDivide, 70)) return compute("rem", {value, number(divisor)});
  return compute("and", {value, number(divisor - 1)});
}

Expr Scaffold::is_below(const Expr& index, const Expr& limit) const {
  return compute("lt", {convert(index, index_type_), convert(limit, index_type_)});
}

Expr Scaffold::size(uint32_t value) {
  if (context_.rng.percent(40)) return number(value);
  return convert(
      context_.declare_global('n', {.type = {kI32}, .storage = Storage::kArgument, .fill = {.values = {value}}}),
      index_type_);
}

Expr Scaffold::input(Scalar type, uint32_t extent) {
  return context_.declare_global('b', {.type = array_of({type}, extent),
                                       .storage = Storage::kBuffer,
                                       .is_const = true,
                                       .is_restrict = context_.chance(Feature::kRestrict, 70),
                                       .fill = {.seed = context_.rng.next()}});
}

Expr Scaffold::output(Scalar type, uint32_t extent) {
  return context_.declare_global('g', {.type = array_of({type}, extent), .storage = Storage::kBuffer});
}

Expr Scaffold::shared(Scalar type, uint32_t extent) {
  // What is known to be aligned can be moved in wide accesses.
  return context_.declare_global(
      's', {.type = array_of({type}, extent), .storage = Storage::kShared, .alignment = context_.rng.pick({0U, 16U})});
}

Registers Scaffold::registers(Scalar type, uint32_t count) {
  Registers made;
  if (!is_written_out_ || context_.rng.percent(40)) made.array = context_.declare_local('x', array_of({type}, count));
  for (uint32_t index = 0; index < count; ++index) {
    made.places.push_back(made.array ? element(*made.array, index) : context_.declare_local('v', {type}));
  }
  return made;
}

Registers Scaffold::loaded(Scalar type, uint32_t count) {
  Registers made = registers(type, count);
  const uint32_t threads = context_.program.shape.threads();
  const Expr source = input(storage_type(type) == type || bits_of(type) >= 32 ? type : kU32, count * threads);
  const Expr own = keep(thread_in_grid());
  const bool is_striped = context_.rng.percent(40);
  for_each(count, [&](const Expr& item) {
    set(made[item], convert(element(source, is_striped ? at(item, threads, own) : at(own, count, item)), type));
  });
  return made;
}

Expr Scaffold::fetch(const Expr& array, const Expr& index, const Expr& limit) {
  const Scalar type = bits_of(index_type_) == 64 ? kI64 : kI32;
  const Expr place = keep(cast(index, type));
  const Expr end = cast(limit, type);
  const Expr zero = constant(type, 0);
  const Expr is_before = compute("lt", {place, zero});
  const Expr is_after = compute("ge", {place, end});
  const Expr none = constant(array.type.scalar, 0);
  const Scalar wrapping = type == kI64 ? kU64 : kU32;
  switch (edge_rule_) {
    case 0: return choose(compute("lt", {cast(place, wrapping), cast(end, wrapping)}), element(array, place), none);
    case 1: return choose(compute("lor", {is_before, is_after}), none, element(array, place));
    case 2:
      return element(array,
                     compute("min", {compute("max", {place, zero}), compute("sub_nsw", {end, constant(type, 1)})}));
    case 3:
      return element(array, select(is_before, compute("add_nsw", {place, end}),
                                   select(is_after, compute("sub_nsw", {place, end}), place)));
    default: {
      // Mirrored.
      const Expr back = compute("not", {place});
      return element(
          array,
          choose(is_before, back, choose(is_after, compute("add_nsw", {compute("add_nsw", {end, end}), back}), place)));
    }
  }
}

Expr Scaffold::keep(Expr value) {
  Expr place = context_.declare_local('t', value.type);
  context_.assign(place, std::move(value));
  return place;
}

Expr Scaffold::varied(Expr value) {
  if (!context_.rng.percent(varied_percent_)) return value;
  const Scalar type = value.type.scalar;
  const Op& op = *context_.rng
                      .weighted(context_.swarm.ops_by_result[static_cast<size_t>(type)],
                                [](const WeightedOp& row) { return row.weight; })
                      .op;
  if (op.operands.empty() || op.operands[0].type != type || op.operands[0].domain.literal)
    return mixed(context_, std::move(value), expression(context_, type, 1));
  return application(context_, op, 1,
                     {guarded(std::move(value), op.operands[0], context_.rng, context_.swarm.features)});
}

Expr Scaffold::multiply_add(const Expr& left, const Expr& right, const Expr& sum) {
  const Scalar type = sum.type.scalar;
  if (is_float(type) && edge_rule_ % 2 == 0) return compute("fma", {convert(left, type), convert(right, type), sum});
  return compute("add", {sum, compute("mul", {convert(left, type), convert(right, type)})});
}

void Scaffold::add_loop(Loop loop, uint32_t trips, const LoopBody& body) {
  Frame& frame = context_.frame;
  const Expr counter = context_.declare_local('i', {kI32});
  const Temporarily repeats(frame.repeats, frame.repeats * static_cast<int>(trips));
  const Temporarily no_exits(frame.exits, {});
  loop.body = nested(context_, frame.convergence, [&] {
    context_.introduce({.place = counter, .bound = trips, .addressable = false, .uniform = in_whole_block(context_)});
    body(counter);
  });
  loop.label = context_.new_name('L');
  loop.counter = counter.name;
  loop.start = constant(kI32, 0);
  context_.append({std::move(loop)});
}

void Scaffold::for_each(uint32_t count, const LoopBody& body) {
  if (!is_written_out_) {
    Loop loop = {.limit = constant(kI32, count)};
    if (context_.chance(Feature::kUnroll, 85)) loop.unroll = context_.rng.pick({0, 0, 0, 0, 0, 1, 2, 3});
    return add_loop(std::move(loop), count, body);
  }
  for (uint32_t index = 0; index < count; ++index) body(constant(kI32, index));
}

void Scaffold::repeat(uint32_t trips, const LoopBody& body) {
  using enum Loop::Form;
  Loop loop = {.form = context_.rng.pick({kFor, kFor, kFor, kWhile, kDo}), .limit = cast(size(trips), kI32)};
  // Each copy of a long body costs its compile time again.
  const bool is_long = is_written_out_ && context_.room() > 100;
  if (context_.chance(Feature::kUnroll, is_long ? 100 : 50))
    loop.unroll = is_long ? 1 : context_.rng.pick({1, 2, 2, 3, 4});
  add_loop(std::move(loop), trips, body);
}

void Scaffold::hole(std::span<const Expr> values) {
  if (context_.room() <= 0 || context_.frame.repeats > kMaxRepeats || !context_.rng.percent(hole_percent_)) return;
  const auto affordable = within_limits(context_);
  add_scoped(context_, [&] {
    for (int count = std::min(static_cast<int>(values.size()), 2); count > 0; --count) {
      context_.introduce(
          {.place = context_.rng.pick(values), .writable = true, .addressable = false, .observed = true});
    }
    add_statements(context_, context_.rng.between(1, 7));
  });
}

void Scaffold::finish(std::span<const Expr> values) {
  const size_t together = values.size() > 8 ? kValuesInADigest : 1;
  const auto store_all = [&] {
    for (size_t first = 0; first < values.size(); first += together) {
      const Scalar type = bits_of(values[first].type.scalar) == 64 ? kU64 : kU32;
      Expr digest = convert(varied(values[first]), type);
      for (const Expr& value : values.subspan(first + 1, std::min(together, values.size() - first) - 1)) {
        digest = compute("add", {compute("mul", {std::move(digest), constant(type, 31)}), convert(value, type)});
      }
      context_.append(store_to_new_output(context_.program, std::move(digest)));
    }
  };
  if (context_.rng.percent(60)) return store_all();
  const Expr own = thread_in_grid();
  add_under(context_, is_below(own, size(context_.program.shape.threads() - context_.rng.between(1, 40))), store_all);
}

Expr shifted(std::string_view family, Expr value, uint32_t bits) {
  if (bits == 0) return value;
  const Op& op = op_for(family, value.type.scalar);
  return operation(op, {std::move(value), constant(op.operands[1].type, bits)});
}

Expr shifted(std::string_view family, Expr value, const Expr& bits) {
  if (is_constant(bits)) return shifted(family, std::move(value), bits.bits);
  const Op& op = op_for(family, value.type.scalar);
  return operation(op, {std::move(value), convert(bits, op.operands[1].type)});
}

bool can_shuffle(const Context& context, Scalar type) {
  return context.has(Feature::kWarp) && (type == kU32 || type == kI32 || type == kU64 || type == kF32);
}

Expr add_shuffle(Context& context, std::string_view family, const Expr& value, Expr lanes) {
  const IntrinsicRow& row = intrinsic_named(std::string(family).append(".").append(info(value.type.scalar).name));
  return add_intrinsic(context, row, {word(low_mask(kWarpSize)), value, cast(std::move(lanes), kU32), word(0)}).front();
}

}  // namespace warpdiff::gen
