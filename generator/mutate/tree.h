#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <unordered_set>

#include "generator/ir/walk.h"

// Questions about pieces of a program that need no declarations.
namespace warpdiff::mutation {

using Names = std::unordered_set<std::string>;

// visit(expr), inner before outer.
template <typename E, typename Visit>
void for_each_node(E& expr, Visit&& visit) {
  for (auto& operand : expr.operands) for_each_node(operand, visit);
  visit(expr);
}

// The same for the statement's own expressions.
template <typename S, typename Visit>
void for_each_own_node(S& stmt, Visit&& visit) {
  for_each_operand(stmt, [&](auto& operand, Use) { for_each_node(operand, visit); });
}

template <typename Test>
bool any_node(const Expr& expr, Test&& test) {
  return test(expr) || std::ranges::any_of(expr.operands, [&](const Expr& operand) { return any_node(operand, test); });
}

// Of the statement or one inside it.
bool any_stmt(const Stmt& stmt, const std::function<bool(const Stmt&)>& test);
bool any_expr(const Stmt& stmt, const std::function<bool(const Expr&)>& test);

template <typename Node>
bool is(const Stmt& stmt) {
  return std::holds_alternative<Node>(stmt.node);
}

bool mentions(const Stmt& stmt, const std::string& variable);
// Every variable, counter and function that the block names.
void for_each_name(Block& block, const std::function<void(std::string&)>& visit);
// The labels that its statements declare and jump to.
void for_each_label(Block& block, const std::function<void(std::string&)>& visit);
// The variable from which a place is reached, even through a pointer. Empty if the pointer is computed.
const std::string& base_name(const Expr& place);

// Whether one thread can see in it what another wrote.
bool is_common_memory(const Variable& global);

bool is_thread_row(const Expr& expr);
bool is_cast(const Expr& expr);
// A barrier, or a warp or block operation.
bool is_collective(const Stmt& stmt);
bool any_stmt(const Program& program, const std::function<bool(const Stmt&)>& test);
inline bool has_collectives(const Program& program) { return any_stmt(program, is_collective); }
// A child launch or a print, of which a run may make only so many.
inline bool is_rationed(const Stmt& stmt) { return is<ChildLaunch>(stmt) || is<Print>(stmt); }

// Takes out the casts between integers that make no difference.
void drop_idle_casts(Stmt& stmt);

// Operations, calls and choices, without casts: roughly what costs compile time.
int count_operations(const Expr& expr);
int count_own_operations(const Stmt& stmt);
int count_operations(const Program& program);

}  // namespace warpdiff::mutation
