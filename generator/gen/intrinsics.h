#pragma once

#include <functional>

#include "generator/gen/context.h"

// Drawing rows of the table of intrinsics by their role, and calling them.
namespace warpdiff::gen {

using RowTest = std::function<bool(const IntrinsicRow&)>;

// Of the rows that the program may use and that pass the test.
bool has_row(const Context& context, Role role, const RowTest& test = nullptr);
// There must be one.
const IntrinsicRow& pick_row(Context& context, Role role, const RowTest& test = nullptr);

// Whether the row's first operand may be writable memory in that space.
bool can_use(const IntrinsicRow& row, Space space);
inline bool is_for_one_thread(const IntrinsicRow& row) { return row.effects.convergence == Group::kThread; }

// A defined operand for a value or a policy. A policy may add statements.
Expr draw_operand(Context& context, const Parameter& parameter);
// A u32 with the bits that the parameter's operands have, for memory that will be loaded into one.
Expr draw_word_like(Context& context, const Parameter& parameter);

// Adds the statement, drawing the operands that follow those given. Gives its results, in new variables.
std::vector<Expr> add_intrinsic(Context& context, const IntrinsicRow& row, std::vector<Expr> operands = {});
// The same with the results dropped, or for a row that has none.
void add_for_effect(Context& context, const IntrinsicRow& row, std::vector<Expr> operands = {});
void add_for_effect(Context& context, std::string_view name, std::vector<Expr> operands = {});
// Makes the outputs depend on all of them.
void absorb_all(Context& context, const std::vector<Expr>& values);

inline void add_barrier(Context& context) { add_for_effect(context, "@syncthreads"); }

}  // namespace warpdiff::gen
