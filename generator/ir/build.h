#pragma once

#include <string_view>
#include <vector>

#include "generator/ir/program.h"

// Short ways to write well-typed expressions.
namespace warpdiff {

Type array_of(Type element, uint32_t extent);

Expr constant(Scalar type, Word bits);  // Truncates, so a negative integer can be passed as it is.
Expr builtin(Builtin which);
Expr variable(const Variable& declared);
Expr element(Expr array_or_pointer, Expr index);
Expr element(Expr array_or_pointer, uint32_t index);
Expr member(Expr record, const Field& field);
Expr address_of(Expr place, Pointer kind);
Expr choose(Expr condition, Expr if_true, Expr if_false);
Expr call(const Function& callee, std::vector<Expr> arguments);

Expr operation(const Op& op, std::vector<Expr> operands);
// The row of that family for the type of `left`.
Expr binary(std::string_view family, Expr left, Expr right);

// `value` as another scalar type, defined for every value: a float becomes an integer by way of its bits.
Expr convert(Expr value, Scalar to);

// The next slot of the kernel's read-only row of that type, which is added or lengthened for it.
Expr new_input(Program& program, Scalar type, uint64_t seed);
// A statement that stores the scalar `value`, whole, in the next slot of the kernel's 32- or 64-bit output row.
Stmt store_to_new_output(Program& program, Expr value);
// The same in an output row of that unsigned type.
Stmt store_to_new_output(Program& program, Expr value, Scalar type);

}  // namespace warpdiff
