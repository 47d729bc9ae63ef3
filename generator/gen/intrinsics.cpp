#include "generator/gen/intrinsics.h"

#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/guard.h"
#include "generator/gen/objects.h"

namespace warpdiff::gen {
namespace {

bool is_candidate(const Context& context, const IntrinsicRow& row, Role role, const RowTest& test) {
  return row.role == role && context.swarm.permits(row) && (!test || test(row));
}

// One that is in scope, or a new one, which may depend on a branch.
Expr draw_policy(Context& context) {
  for (const Object& object : context.frame.objects) {
    if (object.is_policy && context.rng.percent(70)) return object.place;
  }
  const Expr policy = context.declare_local('q', {Scalar::kU64});
  const auto create = [&] { context.append({Intrinsic{&pick_row(context, Role::kPolicy), {}, {policy}}}); };
  create();
  if (context.chance(Feature::kBranches, 15)) add_under(context, any_test(context).condition, create);
  context.introduce({.place = policy, .hidden = true, .is_policy = true});
  return policy;
}

void complete_operands(Context& context, const IntrinsicRow& row, std::vector<Expr>& operands) {
  while (operands.size() < row.parameters.size())
    operands.push_back(draw_operand(context, row.parameters[operands.size()]));
}

}  // namespace

bool has_row(const Context& context, Role role, const RowTest& test) {
  return std::ranges::any_of(all_intrinsics(),
                             [&](const IntrinsicRow& row) { return is_candidate(context, row, role, test); });
}

const IntrinsicRow& pick_row(Context& context, Role role, const RowTest& test) {
  std::vector<const IntrinsicRow*> rows;
  for (const IntrinsicRow& row : all_intrinsics()) {
    if (is_candidate(context, row, role, test)) rows.push_back(&row);
  }
  return *context.rng.weighted(
      rows, [&](const IntrinsicRow* row) { return row->weight * context.swarm.liking_for(row->name); });
}

bool can_use(const IntrinsicRow& row, Space space) {
  return (row.parameter(0).spaces & only(space)) != 0 && !row.parameter(0).is_constant;
}

Expr draw_operand(Context& context, const Parameter& parameter) {
  if (parameter.kind == Parameter::Kind::kPolicy) return draw_policy(context);
  const Operand& wanted = parameter.value;
  const int depth = context.rng.percent(35) ? 1 : 0;
  if (parameter.set_bits == 0) {
    if (wanted.domain.literal || context.rng.percent(10)) return constant_for(wanted, context.rng);
    return guarded(expression(context, wanted.type, depth), wanted, context.rng, context.swarm.features);
  }
  const Scalar type = !is_float(wanted.type) ? wanted.type : wanted.type == Scalar::kF32 ? Scalar::kU32 : Scalar::kU64;
  // The free bits lie high, where few values vary.
  const Expr spread = compute("mul", {expression(context, type, depth), constant(type, context.rng.next() | 1)});
  Expr bits = context.rng.percent(10) ? constant(type, (context.rng.next() & parameter.free_bits) | parameter.set_bits)
                                      : compute("or", {compute("and", {spread, constant(type, parameter.free_bits)}),
                                                       constant(type, parameter.set_bits)});
  return is_float(wanted.type) ? operation(op_for("from_bits", wanted.type), {std::move(bits)}) : bits;
}

Expr draw_word_like(Context& context, const Parameter& parameter) {
  return draw_operand(context, {.free_bits = parameter.free_bits, .set_bits = parameter.set_bits});
}

std::vector<Expr> add_intrinsic(Context& context, const IntrinsicRow& row, std::vector<Expr> operands) {
  complete_operands(context, row, operands);
  std::vector<Expr> results;
  for (const Scalar type : row.results) results.push_back(context.declare_local('v', {type}));
  context.append({Intrinsic{&row, std::move(operands), results}});
  return results;
}

void add_for_effect(Context& context, const IntrinsicRow& row, std::vector<Expr> operands) {
  complete_operands(context, row, operands);
  context.append({Intrinsic{&row, std::move(operands)}});
}

void add_for_effect(Context& context, std::string_view name, std::vector<Expr> operands) {
  add_for_effect(context, intrinsic_named(name), std::move(operands));
}

void absorb_all(Context& context, const std::vector<Expr>& values) {
  if (values.empty()) return;
  const Scalar type = bits_of(values[0].type.scalar) == 64 ? Scalar::kU64 : Scalar::kU32;
  Expr digest = values.size() == 1 ? values[0] : convert(values[0], type);
  for (const Expr& value : std::span(values).subspan(1)) {
    // Whole numbers in floats differ only in their high bits, which a product would push out.
    const Expr turned =
        compute("xor", {convert(value, type), compute("shr", {convert(value, type), word(bits_of(type) / 2 + 1)})});
    digest = compute("add", {compute("mul", {digest, constant(type, 31)}),
                             is_float(value.type.scalar) ? turned : convert(value, type)});
  }
  absorb(context, std::move(digest));
  // Later operations may then know how they were made.
  if (context.rng.percent(50)) context.introduce({.place = context.rng.pick(values), .addressable = false});
}

}  // namespace warpdiff::gen
