#include "corpus/reduce/edit.h"

#include <bit>
#include <iterator>

#include "generator/ir/build.h"
#include "generator/ir/walk.h"

namespace warpdiff {

void replace_statement(const Position& position, Block replacement) {
  erase_statements(*position.block, {position.index, position.index + 1});
  insert_statements(*position.block, position.index, std::move(replacement));
}

void insert_statements(Block& block, size_t index, Block statements) {
  block.insert(block.begin() + static_cast<ptrdiff_t>(index), std::make_move_iterator(statements.begin()),
               std::make_move_iterator(statements.end()));
}

void erase_statements(Block& block, Stretch range) {
  block.erase(block.begin() + static_cast<ptrdiff_t>(range.begin), block.begin() + static_cast<ptrdiff_t>(range.end));
}

void erase_statements_if(Block& block, const std::function<bool(const Stmt&)>& unwanted) {
  size_t kept = 0;
  for (size_t index = 0; index < block.size(); ++index) {
    if (unwanted(block[index])) continue;
    for_each_body(block[index], [&](Block& body) { erase_statements_if(body, unwanted); });
    if (kept != index) block[kept] = std::move(block[index]);
    ++kept;
  }
  erase_statements(block, {kept, block.size()});
}

void rewrite_exprs(const Program& program, Block& block, const std::function<void(Expr&)>& visit) {
  for_each_expr(program, block, [&](Expr& expr, Use) { visit(expr); });
}

const std::string* declared_label(const Stmt& stmt) {
  if (const auto* loop = std::get_if<Loop>(&stmt.node)) return &loop->label;
  if (const auto* selection = std::get_if<Switch>(&stmt.node)) return &selection->label;
  if (const auto* scope = std::get_if<Scope>(&stmt.node)) return &scope->label;
  return nullptr;
}

void rename_in(const Program& program, Block& block, const std::function<void(std::string&)>& rename_variable,
               const std::function<void(std::string&)>& rename_label) {
  for_each_stmt(block, [&](Stmt& stmt) {
    std::visit(
        [&](auto& node) {
          if constexpr (requires { node.label; }) {
            if (!node.label.empty()) rename_label(node.label);
          }
          if constexpr (requires { node.counter; }) rename_variable(node.counter);
        },
        stmt.node);
    for_each_operand(stmt, [&](Expr& operand, Use use) {
      for_each_subexpr(program, operand, use, [&](Expr& expr, Use) {
        if (expr.kind == Expr::Kind::kVariable) rename_variable(expr.name);
      });
    });
  });
}

Expr new_local(const Program& program, Function& function, const Type& type) {
  for (size_t number = function.locals.size();; ++number) {
    const std::string name = "t" + std::to_string(number);
    if (find_variable(program, function, name) == nullptr && find_named(program.functions, name) == nullptr) {
      return variable(function.locals.emplace_back(Variable{.name = name, .type = type}));
    }
  }
}

Expr constant_one(Scalar type) {
  if (type == Scalar::kF32) return constant(type, std::bit_cast<uint32_t>(1.0F));
  if (type == Scalar::kF64) return constant(type, std::bit_cast<uint64_t>(1.0));
  return constant(type, 1);
}

bool is_variable(const Expr& expr, const std::string& name) {
  return expr.kind == Expr::Kind::kVariable && expr.name == name;
}

bool is_thread_operation(const Expr& expr) {
  return expr.kind == Expr::Kind::kApply && expr.op->group == Group::kThread;
}

bool is_conversion(const Expr& expr) {
  return expr.kind == Expr::Kind::kApply && (expr.op->family() == "cvt" || expr.op->family() == "bits");
}

}  // namespace warpdiff
