#include "generator/emit/expression.h"

#include <fmt/format.h>

#include <charconv>

#include "generator/emit/classes.h"
#include "generator/emit/cuda_words.h"
#include "generator/emit/libraries.h"
#include "generator/emit/spelled_expressions.h"
#include "generator/ir/names.h"

namespace warpdiff::emitter {
namespace {

using enum Binding;
using enum Expr::Kind;

bool is_one_of(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }

// Judges a row's pattern or a literal by what stands outside its brackets.
Binding binding_of(std::string_view text) {
  const size_t start = text.find_first_not_of("-~!");
  int depth = 0;
  for (const char letter : text.substr(start)) {
    if (is_one_of(letter, "([")) ++depth;
    if (depth == 0 && !is_name_part(letter) && !is_one_of(letter, "$.:")) return kLoose;
    if (is_one_of(letter, ")]")) --depth;
  }
  return start > 0 || is_one_of(text[0], "($") ? kUnary : kPostfix;
}

// What may stand between these two parts of a pattern.
Binding allowed_between(std::string_view before, std::string_view after) {
  const bool opens = before.ends_with('(') || before.ends_with('[') || before.ends_with(", ");
  if (opens && !after.empty() && is_one_of(after[0], ")],")) return kLoose;
  const bool would_fuse = !before.empty() && is_one_of(before.back(), "-+&/");
  return would_fuse || (!after.empty() && is_one_of(after[0], ".[(-")) ? kPostfix : kUnary;
}

Code literal(Scalar type, Word bits) {
  std::string text = cuda_literal(type, bits);
  const Binding binding = is_one_of(text[0], "-(") ? kUnary : kPostfix;
  return {std::move(text), binding};
}

// Puts code_at(N) in the place of each $N.
template <typename CodeAt>
Code fill_in(std::string_view pattern, CodeAt code_at) {
  Code result = {.binding = binding_of(pattern)};
  for (size_t mark = pattern.find('$'); mark != std::string_view::npos; mark = pattern.find('$')) {
    size_t position = 0;
    const char* end = std::from_chars(pattern.data() + mark + 1, pattern.data() + pattern.size(), position).ptr;
    result.text += pattern.substr(0, mark);
    pattern.remove_prefix(end - pattern.data());
    result.text += fit(code_at(position), allowed_between(result.text, pattern));
  }
  result.text += pattern;
  return result;
}

bool is_dereference(const Expr& expr) {
  return expr.kind == kIndex && expr.operands[0].type.is_pointer() && expr.operands[1].kind == kConstant &&
         expr.operands[1].bits == 0;
}

}  // namespace

std::string fit(Code code, Binding allowed) {
  return code.binding > allowed ? '(' + code.text + ')' : std::move(code.text);
}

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
    case kConstant: return literal(expr.type.scalar, expr.bits);
    case kBuiltin: return builtin(expr);
    case kVariable: break;
    case kIndex: return element(expr);
    case kField: return field(expr);
    case kByte: return byte(expr);
    case kAddress: return address(expr.operands[0]);
    case kApply: return application(expr);
    case kChoose: return substitute("$0 ? $1 : $2", expr.operands);
    case kCall:
    case kCallEither: return call(expr);
    case kSpace: return cast(expr.type, substitute(find_named(kSpaceOps, expr.name)->cuda, expr.operands));
  }
  return {name_of(variable(expr.name))};
}

Code ExpressionWriter::application(const Expr& expr) const {
  const std::optional<SpelledOperation> spelled = spelled_operation(program_, expr);
  if (!spelled) return substitute(expr.op->cuda, expr.operands);
  return fill_in(spelled->pattern, [&](size_t position) { return operand(*spelled->operands[position]); });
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
  return {fit(code(expr.operands[0]), kPostfix) + '[' + value(expr.operands[1]).text + ']'};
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
                      fit(whole.type.is_array() ? code(whole) : address(whole), kUnary), value(expr.operands[1]).text)};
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
  return {fmt::format("({} ? {} : {}){}", fit(value(operands[0]), kUnary), cuda_name(expr.name, slot_),
                      cuda_name(expr.other_name, slot_), arguments(expr.name, operands.subspan(1)))};
}

std::string ExpressionWriter::arguments(const std::string& callee, std::span<const Expr> operands) const {
  const std::vector<Variable>& parameters = find_named(program_.functions, callee)->parameters;
  std::string text = "(";
  for (size_t position = 0; position < operands.size(); ++position) {
    if (position > 0) text += ", ";
    text += argument(operands[position], parameters[position]);
  }
  return text + ')';
}

Code ExpressionWriter::substitute(std::string_view pattern, std::span<const Expr> operands) const {
  return fill_in(pattern, [&](size_t position) { return operand(operands[position]); });
}

std::string ExpressionWriter::intrinsic(const Intrinsic& intrinsic) const {
  const IntrinsicRow& row = *intrinsic.row;
  const auto code_at = [&](size_t position) {
    const size_t count = intrinsic.operands.size();
    if (position >= count) return code(intrinsic.results[position - count]);
    const Expr& expr = intrinsic.operands[position];
    return row.parameter(position).kind == Parameter::Kind::kMemory ? address(expr) : operand(expr);
  };
  if (const std::string spelled = library_intrinsic(program_, function_, intrinsic); !spelled.empty())
    return fill_in(spelled, code_at).text;
  return fill_in(row.variadic_cuda != nullptr ? row.variadic_cuda(intrinsic.operands) : row.cuda, code_at).text;
}

}  // namespace warpdiff::emitter
