#pragma once

#include <type_traits>
#include <vector>

#include "generator/ir/program.h"

// Traversals in source order. Each takes const or mutable IR and hands on the same.
namespace warpdiff {

// How a statement or expression uses one of its expressions.
enum class Use : uint8_t {
  kValue,    // Any expression of the type could stand here.
  kPlace,    // Written, indexed, addressed or bound to a reference: it must stay a place.
  kLiteral,  // Must stay a constant.
};

inline Use use_of(const Parameter& parameter) {
  if (parameter.kind != Parameter::Kind::kValue) return Use::kPlace;
  return parameter.value.domain.literal ? Use::kLiteral : Use::kValue;
}

// visit(expr, use) for the statement's own expressions.
template <typename S, typename Visit>
void for_each_operand(S& stmt, Visit&& visit) {
  const auto optional_value = [&](auto& expr) {
    if (expr) visit(*expr, Use::kValue);
  };
  std::visit(
      [&]<typename Node>(Node& node) {
        using Kind = std::remove_const_t<Node>;
        if constexpr (std::is_same_v<Kind, Assign>) {
          visit(node.place, Use::kPlace);
          visit(node.value, Use::kValue);
        } else if constexpr (std::is_same_v<Kind, Evaluate>) {
          visit(node.call, Use::kPlace);
        } else if constexpr (std::is_same_v<Kind, If>) {
          visit(node.condition, Use::kValue);
        } else if constexpr (std::is_same_v<Kind, Loop>) {
          visit(node.start, Use::kValue);
          visit(node.limit, Use::kValue);
          optional_value(node.condition);
          optional_value(node.stride);
          optional_value(node.side_entry);
        } else if constexpr (std::is_same_v<Kind, Switch>) {
          visit(node.value, Use::kValue);
        } else if constexpr (std::is_same_v<Kind, Return>) {
          optional_value(node.value);
        } else if constexpr (std::is_same_v<Kind, Intrinsic>) {
          for (size_t position = 0; position < node.operands.size(); ++position) {
            visit(node.operands[position], use_of(node.row->parameter(position)));
          }
          for (auto& result : node.results) visit(result, Use::kPlace);
        } else if constexpr (std::is_same_v<Kind, ChildLaunch>) {
          visit(node.blocks, Use::kValue);
          visit(node.threads, Use::kValue);
          visit(node.call, Use::kPlace);
        } else {
          static_assert(std::is_same_v<Kind, Scope> || std::is_same_v<Kind, Jump>);
        }
      },
      stmt.node);
}

// visit(block) for the blocks directly inside the statement.
template <typename S, typename Visit>
void for_each_body(S& stmt, Visit&& visit) {
  if (auto* branch = std::get_if<If>(&stmt.node)) {
    visit(branch->then_body);
    visit(branch->else_body);
  } else if (auto* loop = std::get_if<Loop>(&stmt.node)) {
    visit(loop->head);
    visit(loop->body);
  } else if (auto* selection = std::get_if<Switch>(&stmt.node)) {
    for (auto& arm : selection->cases) visit(arm.body);
  } else if (auto* scope = std::get_if<Scope>(&stmt.node)) {
    visit(scope->body);
  }
}

// visit(stmt), each statement before those inside it.
template <typename B, typename Visit>
void for_each_stmt(B& block, Visit&& visit) {
  for (auto& stmt : block) {
    visit(stmt);
    for_each_body(stmt, [&](auto& body) { for_each_stmt(body, visit); });
  }
}

// visit(function), the kernel last.
template <typename P, typename Visit>
void for_each_function(P& program, Visit&& visit) {
  for (auto& function : program.functions) visit(function);
  visit(program.kernel);
}

// visit(intrinsic) for each in the program.
template <typename P, typename Visit>
void for_each_intrinsic(P& program, Visit&& visit) {
  for_each_function(program, [&](auto& function) {
    for_each_stmt(function.body, [&](auto& stmt) {
      if (auto* intrinsic = std::get_if<Intrinsic>(&stmt.node)) visit(*intrinsic);
    });
  });
}

// How `parent` uses its operand number `position`.
Use use_of(const Program& program, const Expr& parent, size_t position);

// visit(expr, use), each expression after those inside it, so `visit` may replace it.
template <typename E, typename Visit>
void for_each_subexpr(const Program& program, E& expr, Use use, Visit&& visit) {
  for (size_t position = 0; position < expr.operands.size(); ++position) {
    for_each_subexpr(program, expr.operands[position], use_of(program, expr, position), visit);
  }
  visit(expr, use);
}

// The same for every expression of a block.
template <typename B, typename Visit>
void for_each_expr(const Program& program, B& block, Visit&& visit) {
  for_each_stmt(block, [&](auto& stmt) {
    for_each_operand(stmt, [&](auto& expr, Use use) { for_each_subexpr(program, expr, use, visit); });
  });
}

// Whether matches(expr) holds anywhere in the program.
template <typename Matches>
bool has_expression(const Program& program, Matches&& matches) {
  bool found = false;
  for_each_function(program, [&](const Function& function) {
    for_each_expr(program, function.body, [&](const Expr& expr, Use) { found |= matches(expr); });
  });
  return found;
}

// The variable that a place is part of, or null if the place is reached through a pointer.
const Expr* root_variable(const Expr& place);

size_t count_statements(const Program& program);

}  // namespace warpdiff
