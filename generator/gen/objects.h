#pragma once

#include "generator/gen/context.h"

// Finding places among the objects in scope, and keeping what is written to them live.
namespace warpdiff::gen {

// A place that a rule needs.
struct Want {
  std::optional<Type> type = {};  // A scalar or a record; any scalar if empty.
  uint32_t reach = 1;             // That many of them in a row.
  bool writable = false;
  bool addressable = false;
  bool uniform = false;
  bool common = false;
  bool lasting = false;
  bool in_aggregate = false;  // Not a scalar variable.
  Spaces spaces = kAnySpace;
  size_t among_first = SIZE_MAX;  // Of the objects.
};

bool offers(const Context& context, const Object& object, const Want& want);
bool can_find(const Context& context, const Want& want);
// One of the objects that offer it; there must be one.
Object& pick_object(Context& context, const Want& want);
// A random place inside an object that offers it.
Expr place_in(Context& context, const Object& object, const Want& want);

struct Found {
  Expr place;
  const Object* object;
};
// Also notes that the object is read and, if it is wanted writable, changed.
Found find_place(Context& context, const Want& want);
// A pointer to such a place, with what is known about it.
Object find_pointer(Context& context, const Want& want);
// What an argument must be to stand for the parameter.
Want want_for(const Object& parameter);
// The type and a possible reach of some addressable place. There must be one.
Want any_pointee(Context& context, Want want);

Expr read(Context& context, Object& object);
Expr read_any(Context& context);
// Nothing if no object will do, which happens only for uniform expressions.
std::optional<Expr> read_preferring(Context& context, Scalar type);

// Every scalar place of an object that holds no pointer.
std::vector<Expr> scalars_in(const Context& context, const Object& object);
// A scalar that depends on what the object holds, if that would otherwise be lost.
std::optional<Expr> unseen_value(Context& context, Object& object);

// A scalar variable that may take any value, preferably one whose value has been used.
Object& pick_variable(Context& context);
// Assigns `value`, mixed with the old value if that is still needed.
void store(Context& context, Object& variable, Expr value);
// Stores it in a variable that has room for it.
void absorb(Context& context, Expr value);
// A variable that holds `value` until the end of the block.
Object& new_variable(Context& context, Expr value);

}  // namespace warpdiff::gen
