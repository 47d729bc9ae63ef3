#include "generator/edit/names.h"

#include "generator/edit/queries.h"

namespace warpdiff {

void for_each_variable_name(Block& block, const NameVisitor& visit) {
  for_each_stmt(block, [&](Stmt& stmt) {
    if (auto* loop = std::get_if<Loop>(&stmt.node)) visit(loop->counter);
    for_each_own_node(stmt, [&](Expr& expr) {
      if (expr.kind == Expr::Kind::kVariable) visit(expr.name);
    });
  });
}

void for_each_callee_name(Block& block, const NameVisitor& visit) {
  for_each_stmt(block, [&](Stmt& stmt) {
    for_each_own_node(stmt, [&](Expr& expr) {
      if (expr.is_call()) visit(expr.name);
      if (expr.kind == Expr::Kind::kCallEither) visit(expr.other_name);
    });
  });
}

void for_each_label(Block& block, const NameVisitor& visit) {
  const auto visit_label = [&](auto& node) {
    if constexpr (requires { node.label; }) {
      if (!node.label.empty()) visit(node.label);
    }
  };
  for_each_stmt(block, [&](Stmt& stmt) { std::visit(visit_label, stmt.node); });
}

void for_each_name(Program& program, const NameVisitor& visit) {
  for (Variable& global : program.globals) visit(global.name);
  for (Function& function : program.functions) visit(function.name);
  for_each_function(program, [&](Function& function) {
    for (Variable& parameter : function.parameters) visit(parameter.name);
    for (Variable& local : function.locals) visit(local.name);
    for_each_variable_name(function.body, visit);
    for_each_callee_name(function.body, visit);
  });
}

}  // namespace warpdiff
