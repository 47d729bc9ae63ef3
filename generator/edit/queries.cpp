#include "generator/edit/queries.h"

namespace warpdiff {

void rewrite_exprs(const Program& program, Block& block, const std::function<void(Expr&)>& visit) {
  for_each_expr(program, block, [&](Expr& expr, Use) { visit(expr); });
}

bool any_stmt(const Stmt& stmt, const std::function<bool(const Stmt&)>& test) {
  bool found = test(stmt);
  for_each_body(stmt, [&](const Block& body) {
    found = found || std::ranges::any_of(body, [&](const Stmt& inner) { return any_stmt(inner, test); });
  });
  return found;
}

bool any_stmt(const Program& program, const std::function<bool(const Stmt&)>& test) {
  bool found = false;
  for_each_function(program, [&](const Function& function) {
    for_each_stmt(function.body, [&](const Stmt& stmt) { found = found || test(stmt); });
  });
  return found;
}

bool any_expr(const Stmt& stmt, const std::function<bool(const Expr&)>& test) {
  return any_stmt(stmt, [&](const Stmt& inner) {
    bool found = false;
    for_each_operand(inner, [&](const Expr& operand, Use) { found = found || any_node(operand, test); });
    return found;
  });
}

bool mentions(const Stmt& stmt, const std::string& variable) {
  return any_expr(stmt, [&](const Expr& expr) { return is_variable(expr, variable); });
}

const std::string& base_name(const Expr& place) {
  static const std::string kNone;
  if (place.kind == Expr::Kind::kVariable) return place.name;
  return place.is_place() ? base_name(place.operands[0]) : kNone;
}

const std::string* declared_label(const Stmt& stmt) {
  if (const auto* loop = std::get_if<Loop>(&stmt.node)) return &loop->label;
  if (const auto* selection = std::get_if<Switch>(&stmt.node)) return &selection->label;
  if (const auto* scope = std::get_if<Scope>(&stmt.node)) return &scope->label;
  return nullptr;
}

bool is_variable(const Expr& expr, const std::string& name) {
  return expr.kind == Expr::Kind::kVariable && expr.name == name;
}

bool is_conversion(const Expr& expr) { return applies(expr, "cvt") || applies(expr, "bits"); }

}  // namespace warpdiff
