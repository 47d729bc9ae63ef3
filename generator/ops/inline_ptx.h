#pragma once

#include "generator/ops/rows.h"
#include "generator/ops/small_floats.h"

namespace warpdiff::ops {

inline constexpr Traits kCommonPtx = {Feature::kPtx, 2};
inline constexpr Traits kRarePtx = {Feature::kPtx, 1};

// One asm statement, in which %0 is the result and %1... are the operands. With several instructions only the last may
// write %0, because an operand may share its register.
struct Assembly {
  std::string text;
  std::string result_filter = {};                // A helper through which the result passes, if any.
  std::vector<std::string> filter_helpers = {};  // Its definition, after those that it needs.
  const FloatFormat* format = nullptr;           // As in Op.
  bool filters_only_nans = false;
};

// For a result that holds one or two numbers of an 8-bit or 16-bit format.
Assembly with_canonical_nans(std::string text, const FloatFormat& format, Scalar result);
// The same with -0 made +0. The manual does not say whether .relu and .sat take -0 for negative, so either must pass.
Assembly with_unsigned_zeros(std::string text, const FloatFormat& format, Scalar result);
// One or two numbers of the format.
constexpr Operand numbers(const FloatFormat& format, Scalar type) { return {.type = type, .format = &format}; }
// Statements that leave their answer in the predicate p, for a row whose result is a bool.
std::string predicate_from(std::string_view statements);

// A conversion's result that is narrower than 32 bits is extended to fill this.
constexpr Scalar register_for(Scalar type) { return integer_type(std::max(bits_of(type), 32), is_signed(type)); }
// "s32" for an int; "u32" for an unsigned.
std::string ptx_type(Scalar type);
// "opcode %0, %1...;".
std::string instruction(std::string_view opcode, size_t arity);
// "ptx_mul_hi" from "mul.hi".
std::string ptx_family(std::string_view opcode);

// Adds a row that calls a helper around the statement. A bool is 0 or 1 in a 32-bit register.
Op& add_ptx(Rows& rows, const Traits& traits, std::string_view family, Scalar result, std::vector<Operand> operands,
            const Assembly& assembly, Evaluator evaluate);

// The same for the one instruction "opcode.T", T being the type of the first operand.
Op& add_instruction(Rows& rows, const Traits& traits, std::string_view opcode, Scalar result,
                    std::vector<Operand> operands, Evaluator evaluate);
// Likewise where the instruction's type has no sign, as in "shl.b32".
Op& add_bit_instruction(Rows& rows, const Traits& traits, std::string_view opcode, std::vector<Operand> operands,
                        Evaluator evaluate);

// If the row's result has 16 bits, makes it ambiguous wherever a 32-bit register would hold more than those.
// `promoted` is its meaning in such a register, and is asked only about operands that are not negative.
void allow_extra_precision(Op& op, Evaluator promoted);
// For a row that negates its first operand, an int.
Ambiguity negated_minimum();

}  // namespace warpdiff::ops
