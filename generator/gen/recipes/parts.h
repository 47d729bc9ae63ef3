#pragma once

#include "generator/gen/context.h"

// What several recipes are made of.
namespace warpdiff::gen {

// Now and then, a statement or two that neither wait for other threads nor leave the code around them.
void maybe_add_filler(Context& context, int percent);

// f32, or sometimes f64.
Scalar real_type(Context& context);
Expr real_constant(Scalar type, double value);

// A form of loop that tests before its first trip.
Loop::Form guarded_loop_form(Context& context);

// `left family right` for an ordering such as "lt", written either way round.
Expr either_way_round(Context& context, std::string_view family, Expr left, Expr right);

// Stores the value in an output of its own.
void add_output(Context& context, Expr value);

// A struct with members of these types in any order. Gives its type, and the members in the order asked for.
struct NewStruct {
  Type type;
  std::vector<Field> fields;
};
NewStruct declare_struct(Context& context, const std::vector<Type>& member_types);

}  // namespace warpdiff::gen
