#include "corpus/reduce/cuts.h"

#include <set>

#include "corpus/reduce/rows.h"
#include "generator/ir/build.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

// The scalar locals that are assigned before `index` of the kernel's own block and named from there on.
std::vector<Expr> crossing(Program& program, size_t index) {
  Block& body = program.kernel.body;
  std::set<std::string> assigned;
  std::span<Stmt> before = std::span(body).first(index);
  for_each_stmt(before, [&](const Stmt& stmt) {
    for (const Expr* place : results_of(stmt)) {
      if (place->kind == Expr::Kind::kVariable) assigned.insert(place->name);
    }
  });
  std::vector<Expr> locals;
  std::span<Stmt> after = std::span(body).subspan(index);
  for_each_expr(program, after, [&](const Expr& expr, Use use) {
    const bool is_read = expr.kind == Expr::Kind::kVariable && expr.type.is_scalar() && use == Use::kValue;
    if (is_read && assigned.erase(expr.name) > 0 && find_named(program.kernel.locals, expr.name) != nullptr) {
      locals.push_back(expr);
    }
  });
  return locals;
}

}  // namespace

void keep_start(Program& program, size_t index) {
  const std::vector<Expr> locals = crossing(program, index);
  Block& body = program.kernel.body;
  erase_statements(body, {index, body.size()});
  for (const Expr& local : locals) body.push_back(store_to_new_output(program, local));
}

void keep_end(Program& program, size_t index) {
  Block first_values;
  for (const Expr& local : crossing(program, index)) {
    first_values.push_back({Assign{local, fresh_input(program, local.type.scalar)}});
  }
  insert_statements(program.kernel.body, index, std::move(first_values));
}

size_t count_output_stores(const Program& program) {
  size_t stores = 0;
  for_each_stmt(program.kernel.body, [&](const Stmt& stmt) { stores += writes_output(program, stmt) ? 1 : 0; });
  return stores;
}

void erase_output_stores(Program& program, const std::function<bool(size_t)>& is_unwanted) {
  size_t next = 0;
  erase_statements_if(program.kernel.body,
                      [&](const Stmt& stmt) { return writes_output(program, stmt) && is_unwanted(next++); });
}

}  // namespace warpdiff
