#include <set>

#include "corpus/reduce/passes.h"
#include "corpus/reduce/rows.h"
#include "generator/edit/positions.h"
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
    if (is_read && find_named(program.kernel.locals, expr.name) != nullptr && assigned.erase(expr.name) > 0) {
      locals.push_back(expr);
    }
  });
  return locals;
}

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

}  // namespace

// Cuts the kernel in two. The variables that cross the cut become the outputs of the first part or the inputs of the
// second.
void cut_kernel(Program& program, Sites& sites) {
  for (size_t index = 1; index < program.kernel.body.size(); ++index) {
    if (sites.next_is_chosen()) return keep_start(program, index);
    if (sites.next_is_chosen()) return keep_end(program, index);
  }
}

}  // namespace warpdiff
