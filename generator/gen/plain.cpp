#include "generator/gen/plain.h"

#include "generator/gen/expressions.h"
#include "generator/gen/objects.h"

namespace warpdiff::gen {
namespace {

// A table is often indexed by the variable that its entry goes to, as in a state machine.
Expr plain_operand(Context& context, Object& target) {
  const Want table = {.spaces = only(Space::kConstant)};
  if (!can_find(context, table) || context.rng.percent(40)) return read_any(context);
  const Object& object = pick_object(context, table);
  if (!object.place.type.is_array() || !object.place.type.element().is_scalar())
    return place_in(context, object, table);
  Object& index = context.rng.percent(50) ? target : pick_variable(context);
  return element(object.place, wrapped_below(context, convert(read(context, index), Scalar::kU32), object.extent));
}

Expr plain_value(Context& context, Object& target) {
  Expr first = plain_operand(context, target);
  const uint32_t draw = context.rng.below(100);
  if (draw < 35) return first;
  if (draw < 65) return compute("not", {convert(std::move(first), Scalar::kBool)});
  const Scalar type = word_type(context);
  const char* family = context.rng.pick({"lt", "lt", "add", "xor"});
  return compute(family, {convert(first, type), convert(plain_operand(context, target), type)});
}

}  // namespace

Expr assign_plainly(Context& context) {
  Object& target = pick_variable(context);
  const Expr value = plain_value(context, target);
  context.assign(target.place,
                 convert(value == target.place ? mixed(context, value, value) : value, target.place.type.scalar));
  target.unread = !target.observed;
  return target.place;
}

Expr plain_comparison(Context& context, const Expr& value) {
  const Scalar type = word_type(context);
  const char* family = context.rng.pick({"ne", "ne", "lt", "le"});
  return compute(family, {convert(value, type), leaf(context, type)});
}

}  // namespace warpdiff::gen
