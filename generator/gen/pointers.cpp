#include <algorithm>

#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/objects.h"
#include "generator/gen/rules.h"

namespace warpdiff::gen {
namespace {

Expr space_op(const SpaceOp& row, Expr pointer) {
  Type type = row.is_query ? Type{Scalar::kBool} : pointer.type;
  return {.kind = Expr::Kind::kSpace,
          .type = std::move(type),
          .name = std::string(row.name),
          .operands = {std::move(pointer)}};
}

// Some kind of place that exists here, if need be in a new variable. A pure function writes through no pointer.
Want draw_pointee(Context& context) {
  const Want want = {.writable = !context.frame.is_pure && context.rng.percent(50), .addressable = true};
  if (!can_find(context, want)) {
    const Expr place = context.declare_local('v', {word_type(context)});
    context.assign(place, expression(context, place.type.scalar));
    context.introduce({.place = place, .writable = true, .unread = true});
  }
  return any_pointee(context, want);
}

// One of two places, which may lie in different spaces.
Object either_pointer(Context& context, const Want& want) {
  Object pointer = find_pointer(context, want);
  Want elsewhere = want;
  elsewhere.spaces = ~pointer.spaces;
  const Object other = find_pointer(context, can_find(context, elsewhere) ? elsewhere : want);
  if (other.place == pointer.place) return pointer;
  pointer.place = choose(any_test(context).condition, pointer.place, other.place);
  pointer.spaces |= other.spaces;
  pointer.common &= other.common;
  pointer.lasting &= other.lasting;
  return pointer;
}

void keep_pointer(Context& context, Object pointer) {
  const Expr place = context.declare_local('p', pointer.place.type);
  context.assign(place, std::exchange(pointer.place, place));
  pointer.unread = true;
  context.introduce(std::move(pointer));
}

void define_pointer(Context& context) {
  const Want want = draw_pointee(context);
  Object pointer = context.rng.percent(70) ? either_pointer(context, want) : find_pointer(context, want);
  if (context.rng.percent(40)) {
    pointer.movable = true;
    pointer.spaces = kAnySpace;
    pointer.common = pointer.lasting = false;
  }
  keep_pointer(context, std::move(pointer));
}

// Objects before a pointer in the list outlive it.
Want targets_for(const Context& context, size_t index) {
  Want want = want_for(context.frame.objects[index]);
  want.among_first = index;
  return want;
}

std::vector<size_t> movable_pointers(const Context& context) {
  std::vector<size_t> found;
  for (size_t index = 0; index < context.frame.objects.size(); ++index) {
    const Object& object = context.frame.objects[index];
    if (object.movable && !object.hidden && can_find(context, targets_for(context, index))) found.push_back(index);
  }
  return found;
}

void move_pointer(Context& context) {
  const size_t index = context.rng.pick(movable_pointers(context));
  Object& pointer = context.frame.objects[index];
  add_maybe_under_condition(
      context, [&] { context.assign(pointer.place, find_pointer(context, targets_for(context, index)).place); });
  pointer.unread = true;
}

std::vector<const SpaceOp*> space_ops_for(const Object& pointer) {
  // Hardware reaches constants through a global address, and the manual does not say what __isGlobal makes of that.
  const bool may_be_constant = (pointer.spaces & only(Space::kConstant)) != 0;
  std::vector<const SpaceOp*> rows;
  for (const SpaceOp& row : kSpaceOps) {
    const bool is_defined =
        row.is_query ? row.space != Space::kGlobal || !may_be_constant : pointer.spaces == only(row.space);
    if (row.feature == Feature::kAddressSpaces && is_defined) rows.push_back(&row);
  }
  return rows;
}

void use_address_space(Context& context) {
  const Want want = draw_pointee(context);
  Object pointer = context.rng.percent(60) ? either_pointer(context, want) : find_pointer(context, want);
  const std::vector<const SpaceOp*> rows = space_ops_for(pointer);
  const SpaceOp& row =
      *context.rng.weighted(rows, [](const SpaceOp* candidate) { return candidate->is_query ? 1 : 4; });
  if (row.is_query) return absorb(context, space_op(row, std::move(pointer.place)));
  pointer.place = space_op(row, std::move(pointer.place));
  keep_pointer(context, std::move(pointer));
}

constexpr auto kPointerRules = std::to_array<Rule>({
    {"pointer", Feature::kPointers, 10, 2, always, define_pointer},
    {"move pointer", Feature::kPointers, 12, 1,
     [](const Context& context) { return !movable_pointers(context).empty(); }, move_pointer},
    {"address space", Feature::kAddressSpaces, 14, 2, always, use_address_space},
});

}  // namespace

std::span<const Rule> pointer_rules() { return kPointerRules; }

}  // namespace warpdiff::gen
