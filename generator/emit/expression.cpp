#include "generator/emit/expression.h"

#include <fmt/format.h>

#include "generator/emit/classes.h"
#include "generator/emit/cuda_words.h"
#include "generator/emit/libraries.h"
#include "generator/emit/spelled_expressions.h"

namespace warpdiff::emitter {
namespace {

using enum Binding;
using enum Expr::Kind;

bool is_dereference(const Expr& expr) {
  return expr.kind == kIndex && expr.operands[0].type.is_pointer() && expr.operands[1].kind == kConstant &&
         expr.operands[1].bits == 0;
}

}  // namespace

Code thread_in_block(const Shape& shape) {
  if (shape.block[2] > 1) return {"(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x", kLoose};
  if (shape.block[1] > 1) return {"threadIdx.y * blockDim.x + threadIdx.x", kLoose};
  return {"threadIdx.x"};
}

Code block_size(const Shape& shape) {
  if (shape.block[2] > 1) return {"blockDim.x * blockDim.y * blockDim.z", kLoose};
  if (shape.block[1] > 1) return {"blockDim.x * blockDim.y", kLoose};
  return {"blockDim.x"};
}

bool may_keep_nans(const Expr& expr, size_t position) {
  const Expr& operand = expr.operands[position];
  return expr.kind == kApply && operand.kind == kApply && !operand.op->cuda_with_any_nan.empty() &&
         operand.op->gives_numbers_to(expr.op->operands[position]);
}

ExpressionWriter::ExpressionWriter(const Program& program, const Function& function, ModuleSlot slot)
    : program_(program), function_(function), slot_(slot), variables_(variables_of(program, function)) {}

std::string ExpressionWriter::name_of(const Variable& variable) const {
  const Storage storage = variable.storage;
  const bool is_own = storage == Storage::kLocal || storage == Storage::kReference || is_kernel_parameter(storage);
  return is_own ? cuda_name(variable.name) : cuda_name(variable.name, slot_);
}

Code ExpressionWriter::cast(const Type& type, Code code) const {
  return {'(' + cuda_type(program_, type, slot_) + ')' + fit(std::move(code), kUnary), kUnary};
}

// A narrow unsigned bit-field would promote to int.
Code ExpressionWriter::value(const Expr& expr) const {
  const bool is_bit_field = expr.kind == kField && traits_of(program_, variables_, expr).is_bit_field;
  return is_bit_field ? cast(expr.type, code(expr)) : code(expr);
}

// A row may hand its operand to an overload or a template, where volatile would be part of its type.
Code ExpressionWriter::operand(const Expr& expr) const {
  const bool is_volatile = expr.is_place() && traits_of(program_, variables_, expr).is_volatile;
  return is_volatile ? cast(expr.type, code(expr)) : value(expr);
}

Code ExpressionWriter::address(const Expr& place) const {
  return is_dereference(place) ? value(place.operands[0]) : Code{'&' + fit(code(place), kUnary), kUnary};
}

Code ExpressionWriter::code(const Expr& expr) const {
  switch (expr.kind) {
    case kConstant: return literal_code(cuda_literal(expr.type.scalar, expr.bits));
    case kBuiltin: return builtin(expr);
    case kVariable: break;
    case kIndex: return element(expr);
    case kField: return field(expr);
    case kByte: return byte(expr);
    case kAddress: return address(expr.operands[0]);
    case kApply: return application(expr);
    case kChoose:
      return fill_in("$0 ? $1 : $2", [&](size_t position, auto) {
        return position == 0 ? condition(expr.operands[0]) : operand(expr.operands[position]);
      });
    case kCall:
    case kCallEither: return call(expr);
    case kSpace:
      return cast(expr.type, fill_in(find_named(kSpaceOps, expr.name)->cuda,
                                     [&](size_t, auto) { return operand(expr.operands[0]); }));
  }
  return {name_of(variable(expr.name))};
}

Code ExpressionWriter::application(const Expr& expr) const {
  const std::optional<SpelledOperation> spelled = spelled_operation(program_, expr);
  if (!spelled) return row_code(expr.op->cuda, expr);
  return fill_in(spelled->pattern, [&](size_t position, std::optional<Scalar> cast) {
    return operand_as(*spelled->operands[position], cast);
  });
}

Code ExpressionWriter::builtin(const Expr& expr) const {
  switch (find_named(kBuiltins, expr.name)->builtin) {
    case Builtin::kThread: break;
    case Builtin::kThreadX: return {"threadIdx.x"};
    case Builtin::kThreadY: return {"threadIdx.y"};
    case Builtin::kThreadZ: return {"threadIdx.z"};
    case Builtin::kLane: return {fit(thread_in_block(program_.shape), kUnary) + " % 32", kLoose};
    case Builtin::kBlock: return {"blockIdx.x"};
    case Builtin::kBlockSize: return block_size(program_.shape);
    case Builtin::kBlocks: return {"gridDim.x"};
  }
  return thread_in_block(program_.shape);
}

Code ExpressionWriter::element(const Expr& expr) const {
  if (is_dereference(expr)) return {'*' + fit(code(expr.operands[0]), kUnary), kUnary};
  return {fit(code(expr.operands[0]), kPostfix) + '[' + count(expr.operands[1]).text + ']'};
}

Code ExpressionWriter::field(const Expr& expr) const {
  const Expr& whole = expr.operands[0];
  if (is_reached_by_pointer(program_, expr)) {
    return {fmt::format("({}.*cpp::Pointing<&{}::{}>().member)", fit(code(whole), kUnary),
                        cuda_type(program_, whole.type, slot_), cuda_name(expr.name))};
  }
  if (is_dereference(whole)) return {fit(code(whole.operands[0]), kPostfix) + "->" + cuda_name(expr.name)};
  return {fit(code(whole), kPostfix) + '.' + cuda_name(expr.name)};
}

Code ExpressionWriter::byte(const Expr& expr) const {
  const Expr& whole = expr.operands[0];
  const PlaceTraits traits = traits_of(program_, variables_, whole);
  return {fmt::format("(({}{}unsigned char*){})[{}]", traits.is_read_only ? "const " : "",
                      traits.is_volatile ? "volatile " : "",
                      fit(whole.type.is_array() ? code(whole) : address(whole), kUnary), count(expr.operands[1]).text)};
}

std::string ExpressionWriter::argument(const Expr& expr, const Variable& parameter) const {
  if (!expr.type.is_array() || expr.kind != kVariable) return value(expr).text;
  const Variable& array = variable(expr.name);
  const bool has_extent =
      !is_kernel_parameter(array.storage) && array.storage != Storage::kDynamicShared && !array.decays;
  if (has_extent || parameter.decays) return code(expr).text;
  return fmt::format("*({}{} (*){}){}", cuda_type(program_, parameter.type, slot_), parameter.is_const ? " const" : "",
                     cuda_extents(parameter.type), code(expr).text);
}

Code ExpressionWriter::call(const Expr& expr) const {
  const std::span<const Expr> operands = expr.operands;
  if (expr.kind == kCall)
    return {spelled_callee(program_, *find_named(program_.functions, expr.name), slot_) +
            arguments(expr.name, operands)};
  return {fmt::format("({} ? {} : {}){}", fit(condition(operands[0]), kUnary), cuda_name(expr.name, slot_),
                      cuda_name(expr.other_name, slot_), arguments(expr.name, operands.subspan(1)))};
}

std::string ExpressionWriter::arguments(const std::string& callee, std::span<const Expr> operands) const {
  const Function& function = *find_named(program_.functions, callee);
  const bool deduces_types = function.is_template || !program_.spellings.empty();
  std::string text = "(";
  for (size_t position = 0; position < operands.size(); ++position) {
    if (position > 0) text += ", ";
    const Expr& expr = operands[position];
    text += deduces_types || expr.is_place() ? argument(expr, function.parameters[position]) : assigned(expr).text;
  }
  return text + ')';
}

Code ExpressionWriter::operand_as(const Expr& expr, std::optional<Scalar> cast) const {
  return cast ? cast_to(*cast, expr) : operand(expr);
}

std::string ExpressionWriter::intrinsic(const Intrinsic& intrinsic) const {
  const IntrinsicRow& row = *intrinsic.row;
  const auto code_at = [&](size_t position, std::optional<Scalar> cast) {
    const size_t operands = intrinsic.operands.size();
    if (position >= operands) return code(intrinsic.results[position - operands]);
    const Expr& expr = intrinsic.operands[position];
    return row.parameter(position).kind == Parameter::Kind::kMemory ? address(expr) : operand_as(expr, cast);
  };
  if (const std::string spelled = library_intrinsic(program_, function_, intrinsic); !spelled.empty())
    return fill_in(spelled, code_at).text;
  return fill_in(row.variadic_cuda != nullptr ? row.variadic_cuda(intrinsic.operands) : row.cuda, code_at).text;
}

}  // namespace warpdiff::emitter
