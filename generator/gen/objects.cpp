#include "generator/gen/objects.h"

#include <algorithm>

#include "generator/gen/expressions.h"
#include "generator/gen/variety.h"

namespace warpdiff::gen {
namespace {

constexpr size_t kMostScalarsInDigest = 8;

// A place on the way down from an object, with the counts that its type does not state.
struct Shell {
  Type type;
  uint32_t extent = 0;
  uint32_t reach = 0;

  [[nodiscard]] uint32_t count() const { return type.is_array() ? extent : reach; }
  [[nodiscard]] Shell element() const {
    Type inner = type.element();
    const uint32_t inner_extent = inner.is_array() ? inner.extents[0] : 0;
    return {std::move(inner), inner_extent, reach};
  }
};

Shell shell_of(const Object& object) { return {object.place.type, object.extent, object.reach}; }
Shell shell_of(const Field& field) { return {field.type, field.type.is_array() ? field.type.extents[0] : 0}; }

const std::vector<Field>& fields_of(const Context& context, const Type& type) {
  return find_named(context.program.records, type.record)->fields;
}

bool matches(const Type& type, const Want& want) { return want.type ? type == *want.type : type.is_scalar(); }

bool holds(const Context& context, const Shell& shell, const Want& want);

bool field_holds(const Context& context, const Field& field, const Want& want) {
  return (field.bit_width == 0 || !want.addressable) && holds(context, shell_of(field), want);
}

bool holds(const Context& context, const Shell& shell, const Want& want) {
  if (matches(shell.type, want)) return want.reach == 1;
  if (shell.type.is_scalar()) return false;
  if (shell.type.is_record()) {
    return std::ranges::any_of(fields_of(context, shell.type),
                               [&](const Field& field) { return field_holds(context, field, want); });
  }
  const Shell inner = shell.element();
  return matches(inner.type, want) ? shell.count() >= want.reach : holds(context, inner, want);
}

void collect_scalars(const Context& context, const Expr& place, const Shell& shell, std::vector<Expr>& scalars) {
  if (shell.type.is_scalar()) {
    scalars.push_back(place);
  } else if (shell.type.is_record()) {
    for (const Field& field : fields_of(context, shell.type)) {
      collect_scalars(context, member(place, field), shell_of(field), scalars);
    }
  } else {
    for (uint32_t index = 0; index < shell.count(); ++index) {
      collect_scalars(context, element(place, index), shell.element(), scalars);
    }
  }
}

bool is_scalar_variable(const Object& object) {
  return object.place.kind == Expr::Kind::kVariable && object.place.type.is_scalar();
}

std::vector<Object*> objects_offering(Context& context, const Want& want) {
  std::vector<Object*> found;
  for (size_t index = 0; index < std::min(want.among_first, context.frame.objects.size()); ++index) {
    if (offers(context, context.frame.objects[index], want)) found.push_back(&context.frame.objects[index]);
  }
  return found;
}

std::vector<Object*> free_variables(Context& context) {
  std::vector<Object*> found = objects_offering(context, {.writable = true});
  std::erase_if(found, [](const Object* object) { return !is_scalar_variable(*object); });
  return found;
}

Expr digest_of(Context& context, std::vector<Expr> scalars) {
  context.rng.shuffle(scalars);
  scalars.resize(std::min(scalars.size(), kMostScalarsInDigest));
  const bool wide = std::ranges::any_of(scalars, [](const Expr& scalar) { return bits_of(scalar.type.scalar) == 64; });
  const Scalar type = wide ? Scalar::kU64 : Scalar::kU32;
  Expr digest = convert(scalars[0], type);
  for (size_t next = 1; next < scalars.size(); ++next) {
    digest = compute("add", {compute("mul", {digest, constant(type, 31)}), convert(scalars[next], type)});
  }
  return digest;
}

}  // namespace

bool offers(const Context& context, const Object& object, const Want& want) {
  return !object.hidden && (!want.writable || (object.writable && !object.uniform)) &&
         (!want.addressable || object.addressable) && (!want.uniform || object.uniform) &&
         (!want.common || object.common) && (!want.lasting || object.lasting) &&
         (!want.in_aggregate || !is_scalar_variable(object)) && (object.spaces & ~want.spaces) == 0 &&
         holds(context, shell_of(object), want);
}

bool can_find(const Context& context, const Want& want) {
  const std::deque<Object>& objects = context.frame.objects;
  const auto end = objects.begin() + static_cast<ptrdiff_t>(std::min(want.among_first, objects.size()));
  return std::any_of(objects.begin(), end, [&](const Object& object) { return offers(context, object, want); });
}

Object& pick_object(Context& context, const Want& want) {
  const std::vector<Object*> candidates = objects_offering(context, want);
  return *context.rng.weighted(candidates, [](const Object* object) { return object->place.type.is_scalar() ? 1 : 3; });
}

Expr place_in(Context& context, const Object& object, const Want& want) {
  const Temporarily uniform(context.uniform_only, context.uniform_only || want.uniform);
  Expr place = object.place;
  Shell shell = shell_of(object);
  while (!matches(shell.type, want)) {
    if (shell.type.is_record()) {
      const Field& field = context.rng.weighted(fields_of(context, shell.type), [&](const Field& candidate) {
        return field_holds(context, candidate, want) ? 1 : 0;
      });
      place = member(std::move(place), field);
      shell = shell_of(field);
    } else {
      const uint32_t spare = matches(shell.type.element(), want) ? want.reach - 1 : 0;
      place = element(std::move(place), index_below(context, shell.count() - spare));
      shell = shell.element();
    }
  }
  return place;
}

Found find_place(Context& context, const Want& want) {
  Object& object = pick_object(context, want);
  object.unread = false;
  object.changed |= want.writable;
  return {place_in(context, object, want), &object};
}

Object find_pointer(Context& context, const Want& want) {
  Found found = find_place(context, want);
  const Object& target = *found.object;
  return {.place = address_of(std::move(found.place), want.writable ? Pointer::kMutable : Pointer::kConst),
          .reach = want.reach,
          .spaces = target.spaces,
          .writable = want.writable,
          .common = target.common,
          .lasting = target.lasting,
          .observed = true};
}

Want want_for(const Object& parameter) {
  const Type& type = parameter.place.type;
  return {.type = type.is_pointer() ? type.element() : type,
          .reach = std::max(parameter.reach, 1U),
          .writable = parameter.writable,
          .addressable = true,
          .common = parameter.common};
}

Want any_pointee(Context& context, Want want) {
  want.addressable = true;
  const Object& object = pick_object(context, want);
  Shell shell = shell_of(object);
  uint32_t count = 1;
  while (!shell.type.is_scalar() && (!shell.type.is_record() || context.rng.percent(40))) {
    if (shell.type.is_record()) {
      count = 1;
      shell = shell_of(context.rng.weighted(fields_of(context, shell.type), [&](const Field& field) {
        return field_holds(context, field, want) ? 1 : 0;
      }));
    } else {
      count = shell.count();
      shell = shell.element();
    }
  }
  want.type = shell.type;
  want.reach = std::min<uint32_t>(count, context.rng.pick({1, 2, 2, 4, 4, 8}));
  return want;
}

Expr read(Context& context, Object& object) {
  object.unread = false;
  return place_in(context, object, {});
}

std::optional<Expr> read_preferring(Context& context, Scalar type) {
  const std::vector<Object*> candidates = objects_offering(context, {.uniform = context.uniform_only});
  if (candidates.empty()) return std::nullopt;
  Object* chosen = context.rng.weighted(candidates, [&](const Object* object) {
    const Type& held = object->place.type;
    const bool is_like = bits_of(held.scalar) == bits_of(type) && is_float(held.scalar) == is_float(type);
    const bool is_poor = held.is_scalar() && (object->uniform || object->bound > 0 || held.scalar == Scalar::kBool ||
                                              is_thin(object->varied_bits, held.scalar));
    // Each read of an array brings an index with it.
    const int cost = held.is_scalar() ? 1 : 2 + 2 * context.index_depth;
    return 12 / std::min(cost, 12) * (object->unread ? 3 : 1) * (is_like ? 3 : 1) * (is_poor ? 1 : 6) *
           (object->place == context.last_read ? 1 : 8);
  });
  context.last_read = chosen->place;
  return read(context, *chosen);
}

Expr read_any(Context& context) {
  const Scalar type = any_type(context);
  if (std::optional<Expr> value = read_preferring(context, type)) return *std::move(value);
  return leaf(context, type);
}

std::vector<Expr> scalars_in(const Context& context, const Object& object) {
  std::vector<Expr> scalars;
  collect_scalars(context, object.place, shell_of(object), scalars);
  return scalars;
}

std::optional<Expr> unseen_value(Context& context, Object& object) {
  if (object.changed && !object.observed) return digest_of(context, scalars_in(context, object));
  if (object.unread) return read(context, object);
  return std::nullopt;
}

Object& pick_variable(Context& context) {
  const std::vector<Object*> candidates = free_variables(context);
  return *context.rng.weighted(candidates, [](const Object* object) { return object->unread ? 1 : 4; });
}

void store(Context& context, Object& variable, Expr value) {
  // A value from outside this branch lives on in the threads that do not take it.
  const bool survives = variable.written_at_depth < context.frame.depth && context.rng.percent(60);
  const bool is_needed = variable.changed || variable.observed || variable.unread;
  const Scalar type = variable.place.type.scalar;
  value = cast(std::move(value), type);
  const bool loses_variety = !variable.uniform && is_thin(varied_bits(context, value), type) &&
                             context.rng.percent(context.frame.depth == 0 ? 90 : 55);
  if ((is_needed && !survives) || loses_variety || value == variable.place)
    value = mixed(context, variable.place, std::move(value));
  variable.varied_bits = varied_bits(context, value);
  context.assign(variable.place, std::move(value));
  variable.unread = !variable.observed;
  variable.written_at_depth = context.frame.depth;
}

void absorb(Context& context, Expr value) {
  const Scalar type = value.type.scalar;
  const std::vector<Object*> candidates = free_variables(context);
  Object* chosen = context.rng.weighted(candidates, [&](const Object* object) {
    const Scalar held = object->place.type.scalar;
    const bool has_room = held == type || (is_integer(held) && bits_of(held) >= bits_of(type));
    return (has_room ? 30 : 1) * (object->unread ? 1 : 3);
  });
  store(context, *chosen, std::move(value));
}

Object& new_variable(Context& context, Expr value) {
  const bool is_volatile = context.chance(Feature::kVolatile, 15);
  const Expr place = context.declare_local('v', value.type, is_volatile);
  const int varied = varied_bits(context, value);
  context.assign(place, std::move(value));
  return context.introduce(
      {.place = place, .writable = true, .addressable = !is_volatile, .unread = true, .varied_bits = varied});
}

}  // namespace warpdiff::gen
