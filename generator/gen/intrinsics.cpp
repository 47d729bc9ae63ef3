#include "generator/gen/intrinsics.h"

#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/guard.h"
#include "generator/gen/objects.h"
#include "generator/gen/rules.h"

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
  Rng& rng = context.rng;
  const int depth = rng.percent(35) ? 1 : 0;
  const bool is_known = rng.percent(context.swarm.known_percent);
  const bool is_constant = is_known && rng.percent(70);
  const auto draw = [&](Scalar type) {
    return is_known ? uniform_expression(context, type, depth) : expression(context, type, depth);
  };
  if (parameter.set_bits == 0) {
    if (wanted.domain.literal || is_constant) return constant_for(wanted, rng);
    return guarded(draw(wanted.type), wanted, rng, context.swarm.features);
  }
  const Scalar type = !is_float(wanted.type) ? wanted.type : wanted.type == Scalar::kF32 ? Scalar::kU32 : Scalar::kU64;
  Expr bits = constant(type, (rng.next() & parameter.free_bits) | parameter.set_bits);
  if (!is_constant) {
    // The free bits lie high, where few values vary.
    const Expr spread = compute("mul", {draw(type), constant(type, rng.next() | 1)});
    bits = compute("or",
                   {compute("and", {spread, constant(type, parameter.free_bits)}), constant(type, parameter.set_bits)});
  }
  if (!is_float(wanted.type)) return bits;
  Expr number = operation(op_for("from_bits", wanted.type), {std::move(bits)});
  // Instructions take these two as modifiers of an operand.
  const bool may_be_negative = parameter.free_bits >> (bits_of(type) - 1) != 0;
  return may_be_negative && rng.percent(25) ? compute(rng.pick({"neg", "neg", "abs"}), {std::move(number)}) : number;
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
  // With nothing in between, the store's own operand is the intrinsic's result.
  if (in_kernel(context) && context.rng.percent(30)) {
    const Expr& value = context.rng.pick(values);
    context.append(
        store_to_new_output(context.program, context.rng.percent(50) ? value : convert(value, integer_type(context))));
  }
  // Later operations may then know how they were made.
  if (context.rng.percent(50)) context.introduce({.place = context.rng.pick(values), .addressable = false});
}

}  // namespace warpdiff::gen
