// The part of ExpressionWriter that leaves out the casts which C++ makes by itself.
#include <algorithm>

#include "generator/edit/queries.h"
#include "generator/emit/cuda_words.h"
#include "generator/emit/expression.h"
#include "generator/emit/spelled_expressions.h"

namespace warpdiff::emitter {
namespace {

bool has_integer_type(const Expr& expr) { return expr.type.is_scalar() && is_integer(expr.type.scalar); }

bool has_family(const Op& op, std::initializer_list<std::string_view> families) {
  return std::ranges::count(families, op.family()) > 0;
}

// A signed row that wraps computes without a sign, and casts the result back.
Scalar computing_type(const Op& op) {
  if (bits_of(op.result) < 32 || !inside_cast(op.cuda, op.result)) return op.operands[0].type;
  return bits_of(op.result) == 64 ? Scalar::kU64 : Scalar::kU32;
}

}  // namespace

ExpressionWriter::Uncast ExpressionWriter::uncast(const Expr& expr) const {
  const Scalar type = expr.type.scalar;
  if (expr.kind == Expr::Kind::kConstant && (bits_of(type) < 32 || expr.bits <= INT32_MAX))
    return {literal_code(cuda_literal(Scalar::kI32, truncate(to_integer(expr.bits, type), Scalar::kI32))),
            Scalar::kI32};
  if (applies(expr, "cvt") && !is_float(expr.operands[0].type.scalar)) return uncast_for(type, expr.operands[0]);
  const bool is_plain_row =
      expr.kind == Expr::Kind::kApply && !applies(expr, "cvt") && !spelled_operation(program_, expr);
  const auto inside = is_plain_row ? inside_cast(expr.op->cuda, type) : std::nullopt;
  if (!inside) return {operand(expr), type};
  const bool wraps = bits_of(type) >= 32 && has_family(*expr.op, {"add", "sub", "mul", "neg", "shl"});
  return {row_code(*inside, expr), wraps ? std::optional(computing_type(*expr.op)) : std::nullopt};
}

ExpressionWriter::Uncast ExpressionWriter::uncast_for(Scalar type, const Expr& expr) const {
  const bool keeps_low_bits = has_integer_type(expr) && bits_of(type) <= bits_of(expr.type.scalar);
  return keeps_low_bits ? uncast(expr) : Uncast{operand(expr), expr.type.scalar};
}

Code ExpressionWriter::cast_to(Scalar type, const Expr& expr) const {
  if (expr.kind == Expr::Kind::kConstant && has_integer_type(expr))
    return literal_code(cuda_literal(type, truncate(to_integer(expr.bits, expr.type.scalar), type)));
  Uncast inner = uncast_for(type, expr);
  return inner.type == type ? std::move(inner.code) : cast({type}, std::move(inner.code));
}

Code ExpressionWriter::assigned(const Expr& expr) const {
  return has_integer_type(expr) && !expr.is_place() ? uncast(expr).code : value(expr);
}

Code ExpressionWriter::condition(const Expr& expr) const {
  return value(applies(expr, "cvt") ? expr.operands[0] : expr);
}

Code ExpressionWriter::count(const Expr& expr) const {
  return expr.kind == Expr::Kind::kConstant ? uncast(expr).code : value(expr);
}

Code ExpressionWriter::row_operand(const Expr& application, size_t position) const {
  const Op& op = *application.op;
  const Expr& expr = application.operands[position];
  const bool is_tested =
      position == 0 ? has_family(op, {"select", "not", "land", "lor"}) : has_family(op, {"land", "lor"});
  if (is_tested && expr.type.scalar == Scalar::kBool) return condition(expr);
  if (!has_integer_type(expr)) return operand(expr);
  if (may_keep_nans(application, position)) return row_code(expr.op->cuda_with_any_nan, expr);
  if (position == 1 && has_family(op, {"shl", "shr"})) return count(expr);
  // Its helper's parameters have the operands' types.
  if (op.feature == Feature::kPtx || op.feature == Feature::kVideo) return assigned(expr);
  const bool compares = has_family(op, {"lt", "le", "gt", "ge", "eq", "ne"});
  if (!compares &&
      !has_family(op, {"add", "sub", "mul", "div", "rem", "and", "or", "xor", "add_nsw", "sub_nsw", "mul_nsw"}))
    return operand(expr);
  const Scalar type = computing_type(op);
  const bool is_constant = expr.kind == Expr::Kind::kConstant;
  if (bits_of(type) < 32) return is_constant ? uncast(expr).code : operand(expr);
  Uncast inner = uncast(expr);
  const bool widens = inner.type && bits_of(*inner.type) < bits_of(type);
  // One operand keeps its type, and with it the operator's. Only int comes by itself.
  const bool is_free = position == 1 || application.operands[1].is_place() || (widens && type == Scalar::kI32);
  // A comparison of mixed signs would read as a mistake.
  const bool converts =
      widens || inner.type == type ||
      (inner.type && bits_of(*inner.type) == bits_of(type) && !is_signed(type) && (is_constant || !compares));
  if (is_free && converts) return std::move(inner.code);
  return inner.type == expr.type.scalar ? std::move(inner.code)
         : is_constant                  ? operand(expr)
                                        : cast(expr.type, std::move(inner.code));
}

Code ExpressionWriter::row_code(std::string_view pattern, const Expr& application) const {
  return fill_in(pattern, [&](size_t position, std::optional<Scalar> cast) {
    return cast ? cast_to(*cast, application.operands[position]) : row_operand(application, position);
  });
}

}  // namespace warpdiff::emitter
