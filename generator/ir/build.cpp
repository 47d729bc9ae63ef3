#include "generator/ir/build.h"

namespace warpdiff {
namespace {

template <typename... Exprs>
std::vector<Expr> list_of(Exprs... exprs) {
  std::vector<Expr> list;
  list.reserve(sizeof...(exprs));
  (list.push_back(std::move(exprs)), ...);
  return list;
}

Expr next_slot(Program& program, Variable row) {
  Variable* existing = find_named(program.globals, row.name);
  if (existing == nullptr) {
    row.type.extents = {0};
    existing = &program.globals.emplace_back(std::move(row));
  }
  const uint32_t slot = existing->type.extents[0]++;
  return element(variable(*existing), slot);
}

}  // namespace

Type array_of(Type element, uint32_t extent) {
  element.extents.insert(element.extents.begin(), extent);
  return element;
}

Expr constant(Scalar type, Word bits) { return {.type = {type}, .bits = truncate(bits, type)}; }

Expr builtin(Builtin which) {
  return {.kind = Expr::Kind::kBuiltin, .name = std::string(kBuiltins[static_cast<size_t>(which)].name)};
}

Expr variable(const Variable& declared) {
  Expr place = {.kind = Expr::Kind::kVariable, .type = declared.type, .name = declared.name};
  if (place.type.is_array()) place.type.extents[0] = kUnstatedExtent;
  return place;
}

Expr element(Expr array_or_pointer, Expr index) {
  Type type = array_or_pointer.type.element();
  return {.kind = Expr::Kind::kIndex,
          .type = std::move(type),
          .operands = list_of(std::move(array_or_pointer), std::move(index))};
}

Expr element(Expr array_or_pointer, uint32_t index) {
  return element(std::move(array_or_pointer), constant(Scalar::kI32, index));
}

Expr member(Expr record, const Field& field) {
  return {.kind = Expr::Kind::kField, .type = field.type, .name = field.name, .operands = list_of(std::move(record))};
}

Expr address_of(Expr place, Pointer kind) {
  Type type = place.type;
  type.pointer = kind;
  return {.kind = Expr::Kind::kAddress, .type = std::move(type), .operands = list_of(std::move(place))};
}

Expr choose(Expr condition, Expr if_true, Expr if_false) {
  Type type = if_false.type.pointer == Pointer::kConst ? if_false.type : if_true.type;
  return {.kind = Expr::Kind::kChoose,
          .type = std::move(type),
          .operands = list_of(std::move(condition), std::move(if_true), std::move(if_false))};
}

Expr call(const Function& callee, std::vector<Expr> arguments) {
  return {.kind = Expr::Kind::kCall,
          .type = callee.result.value_or(Type{}),
          .name = callee.name,
          .operands = std::move(arguments)};
}

Expr operation(const Op& op, std::vector<Expr> operands) {
  return {.kind = Expr::Kind::kApply, .type = {op.result}, .op = &op, .operands = std::move(operands)};
}

Expr binary(std::string_view family, Expr left, Expr right) {
  const Op& op = op_for(family, left.type.scalar);
  return operation(op, list_of(std::move(left), std::move(right)));
}

Expr convert(Expr value, Scalar to) {
  const Scalar from = value.type.scalar;
  if (from == to) return value;
  if (is_float(from) && is_integer(to)) return convert(operation(op_for("bits", from), list_of(std::move(value))), to);
  const Op& op = conversion(to, from);
  if (value.kind == Expr::Kind::kConstant) return constant(to, op.evaluate({value.bits}));
  return operation(op, list_of(std::move(value)));
}

Expr new_input(Program& program, Scalar type, uint64_t seed) {
  const std::string name = type == Scalar::kU32 ? "in" : "in_" + std::string(info(type).name);
  return next_slot(program,
                   {.name = name, .type = {type}, .storage = Storage::kRow, .is_const = true, .fill = {.seed = seed}});
}

Stmt store_to_new_output(Program& program, Expr value) {
  const Scalar type = bits_of(value.type.scalar) == 64 ? Scalar::kU64 : Scalar::kU32;
  return store_to_new_output(program, std::move(value), type);
}

Stmt store_to_new_output(Program& program, Expr value, Scalar type) {
  const std::string name = type == Scalar::kU32 ? "out" : "out_" + std::string(info(type).name);
  Expr slot = next_slot(program, {.name = name, .type = {type}, .storage = Storage::kRow});
  return {Assign{std::move(slot), convert(std::move(value), type)}};
}

}  // namespace warpdiff
