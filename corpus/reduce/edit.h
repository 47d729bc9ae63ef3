#pragma once

#include <functional>
#include <string>

#include "corpus/reduce/sites.h"

// Steps that several reduction passes share.
namespace warpdiff {

// Puts `replacement` where the statement is.
void replace_statement(const Position& position, Block replacement);
void insert_statements(Block& block, size_t index, Block statements);
void erase_statements(Block& block, Stretch range);
// At any depth. Asks in source order.
void erase_statements_if(Block& block, const std::function<bool(const Stmt&)>& unwanted);

// Every expression of the block, inner before outer, so that `visit` may replace it.
void rewrite_exprs(const Program& program, Block& block, const std::function<void(Expr&)>& visit);

// The label that a loop, switch or scope declares, or null.
const std::string* declared_label(const Stmt& stmt);
// Reaches jumps and loop counters too. A statement without a label gets none.
void rename_in(const Program& program, Block& block, const std::function<void(std::string&)>& rename_variable,
               const std::function<void(std::string&)>& rename_label);

// Declares a local under a name that is still free.
Expr new_local(const Program& program, Function& function, const Type& type);

Expr constant_one(Scalar type);
bool is_variable(const Expr& expr, const std::string& name);
// An operation that a thread carries out by itself, so that it can stand anywhere.
bool is_thread_operation(const Expr& expr);
// A cast between scalars, by value or by bits.
bool is_conversion(const Expr& expr);

}  // namespace warpdiff
