#include "generator/sweep/draft.h"

#include "generator/gen/guard.h"
#include "generator/ir/build.h"

namespace warpdiff {

Expr Draft::input(Scalar type) {
  const size_t count = bits_of(type) == 32 && is_integer(type) ? 7 : 4;
  Slots& slots = inputs_[type];
  if (slots.places.size() < count) slots.places.push_back(new_input(program, type, rng.next()));
  return slots.places[slots.taken++ % count];
}

Expr Draft::apply(const Op& op, std::vector<Expr> values) {
  for (size_t position = 0; position < values.size(); ++position) {
    const Operand& operand = op.operands[position];
    values[position] = guarded(convert(std::move(values[position]), operand.type), operand, rng, allowed);
  }
  return operation(op, std::move(values));
}

void Draft::store(Expr value) { program.kernel.body.push_back(store_to_new_output(program, std::move(value))); }

}  // namespace warpdiff
