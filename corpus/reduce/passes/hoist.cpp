
#include "corpus/reduce/passes.h"
#include "corpus/reduce/rows.h"
#include "generator/edit/positions.h"
#include "generator/ir/build.h"
#include "generator/ir/effects.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

bool contains(const Stmt& outer, const Stmt* inner) {
  bool found = &outer == inner;
  for_each_body(outer, [&](const Block& body) {
    for (const Stmt& stmt : body) found = found || contains(stmt, inner);
  });
  return found;
}

// Stores `value` at `index` of the block, in place of the old stores and of all that follows in the kernel's own block.
void make_only_output(Program& program, Block& block, size_t index, Expr value) {
  Stmt store = store_to_new_output(program, std::move(value));
  const Stmt same_store = store;
  insert_statements(block, index, {std::move(store)});
  Block& body = program.kernel.body;
  while (!contains(body.back(), &block[index])) body.pop_back();
  erase_statements_if(body, [&](const Stmt& stmt) { return writes_output(program, stmt) && stmt != same_store; });
}

// Only the kernel sees the outputs, so a device function returns the value instead.
void hoist(Program& program, const Position& position, size_t index, Expr value) {
  const std::optional<Type>& result = position.function->result;
  if (position.function == &program.kernel) {
    make_only_output(program, *position.block, index, std::move(value));
  } else {
    erase_statements(*position.block, {index, position.block->size()});
    position.block->push_back({Return{convert(std::move(value), result.value_or(Type{}).scalar)}});
  }
}

bool can_hoist_from(const Program& program, const Function& function) {
  return &function == &program.kernel || (function.result && function.result->is_scalar());
}

}  // namespace

// Sends what a statement has set straight to an output, so that its consumers vanish.
void hoist_assigned_values(Program& program, Sites& sites) {
  for (const Position& position : positions_in(program)) {
    if (!can_hoist_from(program, *position.function) || writes_output(program, position.stmt())) continue;
    for (const Expr* place : results_of(position.stmt())) {
      if (place->type.is_scalar() && sites.next_is_chosen())
        return hoist(program, position, position.index + 1, *place);
    }
  }
}

// The same for any value, wherever it was going: into a condition, an index, an atomic or a larger expression.
void hoist_subexpressions(Program& program, Sites& sites) {
  for (const Value& value : scalars_among(values_in(program))) {
    if (value.expr->kind == Expr::Kind::kConstant || !can_hoist_from(program, *value.position.function)) continue;
    if (sites.next_is_chosen()) return hoist(program, value.position, value.position.index, *value.expr);
  }
}

}  // namespace warpdiff
