#include "generator/gen/recipes/parts.h"

#include <numeric>

#include "generator/gen/expressions.h"
#include "generator/gen/rules.h"
#include "generator/ir/float_bits.h"

namespace warpdiff::gen {

void maybe_add_filler(Context& context, int percent) {
  if (context.rng.percent(percent)) splice(context, nested_statements(context, {}, context.rng.pick({1, 1, 2, 3})));
}

Scalar real_type(Context& context) { return context.chance(Feature::kDouble, 60) ? Scalar::kF64 : Scalar::kF32; }

Expr real_constant(Scalar type, double value) { return constant(type, from_real(value, type)); }

Loop::Form guarded_loop_form(Context& context) {
  return context.rng.percent(75) ? Loop::Form::kFor : Loop::Form::kWhile;
}

Expr either_way_round(Context& context, std::string_view family, Expr left, Expr right) {
  if (context.rng.percent(70)) return binary(family, std::move(left), std::move(right));
  std::string mirrored(family);
  if (family[0] == 'l' || family[0] == 'g') mirrored[0] = family[0] == 'l' ? 'g' : 'l';
  return binary(mirrored, std::move(right), std::move(left));
}

void add_output(Context& context, Expr value) {
  context.append(store_to_new_output(context.program, std::move(value)));
}

NewStruct declare_struct(Context& context, const std::vector<Type>& member_types) {
  std::vector<size_t> order(member_types.size());
  std::iota(order.begin(), order.end(), 0);
  context.rng.shuffle(order);
  Record record = {.name = context.new_name('S')};
  NewStruct declared = {{.record = record.name}, std::vector<Field>(order.size())};
  for (const size_t asked : order) {
    declared.fields[asked] = {std::string("m").append(std::to_string(record.fields.size())), member_types[asked]};
    record.fields.push_back(declared.fields[asked]);
  }
  context.program.records.push_back(std::move(record));
  return declared;
}

}  // namespace warpdiff::gen
