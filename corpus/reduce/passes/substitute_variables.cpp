#include <algorithm>

#include "corpus/reduce/passes.h"
#include "corpus/reduce/rows.h"
#include "generator/edit/positions.h"
#include "generator/edit/queries.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

// Worth repeating rather than keeping in a variable.
bool is_cheap(const Program& program, const Expr& value) {
  return value.operands.empty() ? !value.is_call() : is_input(program, value) || value.type.is_pointer();
}

bool assigns(const Stmt& stmt, const std::string& name) {
  const auto* assign = std::get_if<Assign>(&stmt.node);
  return assign != nullptr && is_variable(assign->place, name);
}

// The reads of a variable in the rest of the block, up to the next statement there that is sure to assign it.
std::vector<Expr*> reads_after(const Program& program, const Position& position, const std::string& name) {
  std::vector<Expr*> reads;
  for (size_t index = position.index + 1; index < position.block->size(); ++index) {
    std::span<Stmt> stmt = std::span(*position.block).subspan(index, 1);
    for_each_expr(program, stmt, [&](Expr& expr, Use use) {
      if (use == Use::kValue && is_variable(expr, name)) reads.push_back(&expr);
    });
    if (assigns(stmt.front(), name)) break;
  }
  return reads;
}

bool is_read(const Program& program, Function& function, const std::string& name) {
  return std::ranges::any_of(values_in(program, function),
                             [&](const Value& value) { return is_variable(*value.expr, name); });
}

}  // namespace

// Moves an assigned value to where the variable is read: any value if that is one place, else only a cheap one.
void substitute_variables(Program& program, Sites& sites) {
  for (const Position& position : positions_in(program)) {
    const auto* assign = std::get_if<Assign>(&position.stmt().node);
    if (assign == nullptr || assign->place.kind != Expr::Kind::kVariable) continue;
    const std::string& name = assign->place.name;
    const std::vector<Expr*> reads = reads_after(program, position, name);
    if (reads.empty() || (reads.size() > 1 && !is_cheap(program, assign->value)) || !sites.next_is_chosen()) continue;
    for (Expr* read : reads) *read = assign->value;
    if (!is_read(program, *position.function, name)) replace_statement(position, {});
    return;
  }
}

}  // namespace warpdiff
