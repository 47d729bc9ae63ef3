#pragma once

#include <algorithm>
#include <functional>
#include <string>

#include "generator/ir/walk.h"

// Searches and questions that need no analysis of the program.
namespace warpdiff {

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

// Every expression of the block, inner before outer, so that `visit` may replace it.
void rewrite_exprs(const Program& program, Block& block, const std::function<void(Expr&)>& visit);

template <typename Test>
bool any_node(const Expr& expr, Test&& test) {
  return test(expr) || std::ranges::any_of(expr.operands, [&](const Expr& operand) { return any_node(operand, test); });
}

// Of the statement or one inside it.
bool any_stmt(const Stmt& stmt, const std::function<bool(const Stmt&)>& test);
bool any_expr(const Stmt& stmt, const std::function<bool(const Expr&)>& test);
// Anywhere in the program.
bool any_stmt(const Program& program, const std::function<bool(const Stmt&)>& test);

template <typename Node>
bool is(const Stmt& stmt) {
  return std::holds_alternative<Node>(stmt.node);
}

bool mentions(const Stmt& stmt, const std::string& variable);
// The variable from which a place is reached, even through a pointer. Empty if the pointer is computed.
const std::string& base_name(const Expr& place);
// The label that a loop, switch or scope declares, or null.
const std::string* declared_label(const Stmt& stmt);

bool is_variable(const Expr& expr, const std::string& name);
inline bool is_application(const Expr& expr) { return expr.kind == Expr::Kind::kApply; }
inline bool applies(const Expr& expr, std::string_view family) {
  return is_application(expr) && expr.op->family() == family;
}
// A cast between scalars, by value or by bits.
bool is_conversion(const Expr& expr);

}  // namespace warpdiff
