#include "generator/gen/expressions.h"

#include <algorithm>
#include <bit>

#include "generator/gen/functions.h"
#include "generator/gen/guard.h"
#include "generator/gen/objects.h"
#include "generator/ir/float_bits.h"

namespace warpdiff::gen {
namespace {

using enum Scalar;

template <typename Accepts>
Scalar type_where(Context& context, Accepts accepts) {
  return context.rng
      .weighted(kScalars,
                [&](const ScalarInfo& row) {
                  return accepts(row.scalar) ? context.swarm.type_weights[static_cast<size_t>(row.scalar)] : 0;
                })
      .scalar;
}

const Op& pick_op(Context& context, const std::vector<WeightedOp>& rows) {
  return *context.rng.weighted(rows, [](const WeightedOp& row) { return row.weight; }).op;
}

const Op& op_giving(Context& context, Scalar type) {
  return pick_op(context, context.swarm.ops_by_result[static_cast<size_t>(type)]);
}

// A change of sign costs no instruction, so patterns that mix signs still reach the instruction selector whole.
Scalar of_either_sign(Context& context, Scalar type) {
  if (!is_integer(type)) return type;
  return type_where(context, [&](Scalar other) { return is_integer(other) && bits_of(other) == bits_of(type); });
}

Expr position(Context& context) {
  using enum Builtin;
  if (context.uniform_only) {
    if (context.rng.percent(75)) return builtin(context.rng.pick({kBlock, kBlock, kBlock, kBlockSize}));
    // Only looks divergent.
    return compute("add", {builtin(kBlock), convert(compute("lt", {builtin(kThread), builtin(kBlockSize)}), kU32)});
  }
  if (context.chance(Feature::kBlockShapes, 50)) return builtin(context.rng.pick({kThreadX, kThreadY, kThreadZ}));
  return builtin(context.rng.pick({kThread, kThread, kThread, kLane, kBlock}));
}

Expr operand_for(Context& context, const Operand& operand, int depth, bool may_be_constant) {
  // Counts and divisors are mostly constants in real code.
  const bool is_count = operand.small_limit > 0 || operand.domain.kind == Domain::Kind::kDivisor;
  const int constant_percent = is_count ? 65 : context.swarm.constant_percent;
  if (operand.domain.literal || (may_be_constant && context.rng.percent(constant_percent))) {
    return constant_for(operand, context.rng);
  }
  return guarded(expression(context, operand.type, depth), operand, context.rng, context.swarm.features);
}

Expr compared(Context& context, Expr left) {
  Rng& rng = context.rng;
  if (left.type.scalar == kBool) return left;
  if (rng.percent(25)) {
    const Scalar viewed_as = of_either_sign(context, left.type.scalar);
    left = convert(std::move(left), viewed_as);
  }
  const Scalar type = left.type.scalar;
  Expr right = leaf(context, type);
  if (right == left || rng.percent(30)) right = any_constant(context, type);
  return compute(rng.pick({"lt", "lt", "lt", "gt", "gt", "le", "le", "ge", "ge", "ne", "eq"}), {left, right});
}

Expr bit_test(Context& context) {
  Rng& rng = context.rng;
  const uint32_t mask = rng.percent(60) ? rng.pick({1, 1, 3, 7}) : 1U << rng.below(8);
  Expr bits = compute("and", {expression(context, kU32, rng.between(0, 1)), word(mask)});
  const char* family = rng.pick({"eq", "ne"});
  return compute(family, {bits, word(rng.percent(60) ? 0 : mask)});
}

Expr position_test(Context& context) {
  Rng& rng = context.rng;
  if (context.uniform_only)
    return compute("ne", {compute("and", {position(context), word(1U << rng.below(3))}), word(0)});
  if (rng.percent(30)) return compute("lt", {builtin(Builtin::kLane), word(rng.between(1, kWarpSize - 1))});
  const uint32_t limit = 1 + rng.below(context.block_size() - 1);
  return compute(rng.pick({"lt", "lt", "ge", "ne"}), {builtin(Builtin::kThread), word(limit)});
}

Expr simple_condition(Context& context) {
  const uint32_t draw = context.rng.below(100);
  if (draw < 55) return compared(context, draw < 36 ? read_any(context) : any_expression(context));
  if (draw < 78) return bit_test(context);
  if (draw < 88) return position_test(context);
  return application(context, op_giving(context, kBool), 2);
}

}  // namespace

Scalar any_type(Context& context) {
  return type_where(context, [](Scalar) { return true; });
}

Scalar integer_type(Context& context) { return type_where(context, is_integer); }

Scalar word_type(Context& context) { return of_either_sign(context, kU32); }

Expr any_constant(Context& context, Scalar type) {
  if (is_float(type) && context.rng.percent(50)) {
    return constant(type, from_real(context.rng.pick({0.0, -0.0, 1.0, -1.0, 2.0, 0.5, 3.0, 255.0}), type));
  }
  return constant_for({type}, context.rng);
}

Expr leaf(Context& context, Scalar type) {
  if (context.rng.percent(4)) return convert(position(context), type);
  if (std::optional<Expr> value = read_preferring(context, type)) return convert(*std::move(value), type);
  return convert(position(context), type);
}

Expr application(Context& context, const Op& op, int depth, std::vector<Expr> operands) {
  Rng& rng = context.rng;
  const size_t given = operands.size();
  // One operand carries the chain on, and is never a constant.
  const size_t main =
      op.operands.size() > given && rng.percent(35) ? given + rng.below(op.operands.size() - given) : given;
  for (size_t position = given; position < op.operands.size(); ++position) {
    const Operand& operand = op.operands[position];
    const bool can_repeat = position > given && operands.back().type.scalar == operand.type &&
                            operands.back().kind != Expr::Kind::kConstant && depth <= 2;
    // Under most common operations a repeated operand just folds away.
    if (can_repeat && rng.percent(op.feature != Feature::kCore || op.family() == "mul" ? 12 : 1)) {
      operands.push_back(guarded(operands.back(), operand, rng, context.swarm.features));
    } else if (op.family() == "select" && position == 0) {
      const Temporarily shallow(context.swarm.expression_depth, 1);
      operands.push_back(depth > 1 ? simple_condition(context) : compared(context, read_any(context)));
    } else {
      const int operand_depth = position == main || rng.percent(30) ? depth - 1 : 0;
      operands.push_back(operand_for(context, operand, operand_depth, position != main));
    }
  }
  return operation(op, std::move(operands));
}

Expr expression(Context& context, Scalar type, int depth) {
  Rng& rng = context.rng;
  if (depth <= 0) return leaf(context, type);
  if (std::optional<Expr> result = maybe_pure_call(context)) return convert(*std::move(result), type);
  if (type == kBool && depth > 1) return simple_condition(context);
  if (type != kBool && context.chance(Feature::kIdioms, 4 * context.swarm.liking_for("idioms"))) {
    return idiom(context, type, depth - 1);
  }
  if (depth > 1 && context.chance(Feature::kBranches, 4)) {
    const Temporarily shallow(context.swarm.expression_depth, 1);
    Expr test = simple_condition(context);
    Expr if_true = expression(context, type, depth - 1);
    return choose(std::move(test), std::move(if_true), operand_for(context, {type}, depth - 1, true));
  }
  const Op& op =
      rng.percent(15) ? pick_op(context, context.swarm.ops) : op_giving(context, of_either_sign(context, type));
  // A conversion is hardly a step, so the chain goes on under it.
  const bool is_free = op.family() == "cvt" && rng.percent(70);
  return cast(application(context, op, is_free ? depth + 1 : depth), type);
}

Expr expression(Context& context, Scalar type) {
  const int depth = context.swarm.expression_depth + context.rng.pick({-1, -1, -1, 0, 0, 0, 0, 1});
  return expression(context, type, std::max(depth, 1));
}

Expr any_expression(Context& context) {
  const Scalar type = any_type(context);
  return expression(context, type, context.swarm.expression_depth > 1 ? context.rng.between(1, 2) : 1);
}

Expr uniform_expression(Context& context, Scalar type, int depth) {
  const Temporarily uniform(context.uniform_only, true);
  return expression(context, type, depth);
}

Expr condition(Context& context) {
  Expr first = simple_condition(context);
  if (context.chance(Feature::kAssumptions, 30)) first = compute(context.rng.pick({"likely", "unlikely"}), {first});
  if (context.rng.percent(85)) return first;
  const char* family = context.rng.pick({"land", "lor", "lor", "xor"});
  return compute(family, {first, simple_condition(context)});
}

Expr uniform_condition(Context& context) {
  const Temporarily uniform(context.uniform_only, true);
  return condition(context);
}

Expr never_true(Context& context) {
  using enum Builtin;
  const Expr size = word(context.block_size());
  switch (context.rng.below(4)) {
    case 0: return compute("ne", {builtin(kBlockSize), size});
    case 1: return compute("ge", {builtin(kThread), context.rng.percent(50) ? size : builtin(kBlockSize)});
    case 2: return compute("ge", {builtin(kBlock), word(context.program.shape.blocks)});
    default:
      return compute("ne",
                     {compute("and", {leaf(context, kU32), compute("sub", {builtin(kBlockSize), size})}), word(0)});
  }
}

Expr wrapped_below(Context& context, const Expr& value, uint32_t count) {
  if (std::has_single_bit(count)) return compute("and", {value, word(count - 1)});
  if (context.chance(Feature::kDivide, 60)) return compute("rem", {value, word(count)});
  return compute("min", {compute("and", {value, word(std::bit_ceil(count) - 1)}), word(count - 1)});
}

Expr index_below(Context& context, uint32_t count) {
  Rng& rng = context.rng;
  // Indices read arrays in turn, so each level is more likely to end the chain.
  const Temporarily deeper(context.index_depth, context.index_depth + 1);
  if (count == 1 || rng.percent(context.index_depth * 20)) return constant(kI32, rng.below(count));
  for (const Object& object : context.frame.objects) {
    const bool fits = object.bound > 0 && object.bound <= count && (object.uniform || !context.uniform_only);
    if (fits && rng.percent(40)) return object.place;
  }
  const Temporarily uniform(context.uniform_only,
                            context.uniform_only || rng.percent(context.swarm.uniform_percent / 2));
  if (count >= 256 && context.chance(Feature::kNarrow, 50)) return leaf(context, kU8);
  Expr value = expression(context, kU32, context.index_depth == 1 && rng.percent(25) ? 1 : 0);
  if (std::has_single_bit(count) && rng.percent(12)) {
    return compute("shr", {value, word(32 - std::countr_zero(count))});
  }
  Expr index = wrapped_below(context, value, count);
  return count < 128 && rng.percent(20) ? convert(std::move(index), integer_type(context)) : index;
}

Expr compute(std::string_view family, std::vector<Expr> operands) {
  const Op& op = op_for(family, operands[0].type.scalar);
  return operation(op, std::move(operands));
}

Expr cast(Expr value, Scalar to) {
  const Scalar from = value.type.scalar;
  if (value.kind == Expr::Kind::kApply && value.op->family() == "cvt" && is_integer(from) && is_integer(to)) {
    const Scalar source = value.op->operands[0].type;
    const bool only_changes_sign = is_integer(source) && bits_of(source) == bits_of(from);
    if (only_changes_sign && bits_of(to) <= bits_of(from)) return cast(std::move(value.operands[0]), to);
  }
  return convert(std::move(value), to);
}

Expr select(Expr condition, Expr if_true, Expr if_false) {
  const Op& op = op_for("select", if_true.type.scalar);
  return operation(op, {std::move(condition), std::move(if_true), std::move(if_false)});
}

Expr mixed(Context& context, Expr old_value, Expr value) {
  const Scalar type = old_value.type.scalar;
  const char* family = context.rng.pick({"add", "add", "sub", "xor", "xor"});
  value = cast(std::move(value), type);
  if (is_float(type) || value == old_value) family = "add";
  return binary(type == kBool ? "xor" : family, std::move(old_value), std::move(value));
}

}  // namespace warpdiff::gen
