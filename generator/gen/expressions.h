#pragma once

#include "generator/gen/context.h"

// Expressions without effects, defined for every input.
namespace warpdiff::gen {

Scalar any_type(Context& context);
Scalar integer_type(Context& context);
Scalar word_type(Context& context);  // i32 or u32.

Expr expression(Context& context, Scalar type, int depth);
Expr expression(Context& context, Scalar type);
// Of whatever type the operation at its top gives.
Expr any_expression(Context& context);
Expr uniform_expression(Context& context, Scalar type, int depth);
// A read of something in scope.
Expr leaf(Context& context, Scalar type);
Expr any_constant(Context& context, Scalar type);
// `op` on random operands, after any that are given.
Expr application(Context& context, const Op& op, int depth, std::vector<Expr> operands = {});
// A pattern that compilers fuse, or a near miss of one.
Expr idiom(Context& context, Scalar type, int depth);

Expr condition(Context& context);
Expr uniform_condition(Context& context);
// False in every thread, for a reason that the compiler may not see.
Expr never_true(Context& context);
// An integer in [0, count).
Expr index_below(Context& context, uint32_t count);
// The u32 `value` brought into [0, count).
Expr wrapped_below(Context& context, const Expr& value, uint32_t count);

// The row of that family for the type of the first operand.
Expr compute(std::string_view family, std::vector<Expr> operands);
Expr select(Expr condition, Expr if_true, Expr if_false);
// As convert, but without a change of sign that the conversion makes pointless.
Expr cast(Expr value, Scalar to);
inline Expr word(uint32_t value) { return constant(Scalar::kU32, value); }
// A value of the type of `old_value` that depends on both.
Expr mixed(Context& context, Expr old_value, Expr value);

}  // namespace warpdiff::gen
