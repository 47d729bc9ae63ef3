
#include "corpus/reduce/passes.h"
#include "generator/edit/positions.h"
#include "generator/ir/build.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

Block without_jumps_to(const std::string& label, Block block) {
  erase_statements_if(block, [&](const Stmt& stmt) {
    const auto* jump = std::get_if<Jump>(&stmt.node);
    return jump != nullptr && jump->label == label;
  });
  return block;
}

// The jumps to `label` then leave the scope.
Block as_scope(const std::string& label, Block block) {
  for_each_stmt(block, [&](Stmt& stmt) {
    auto* jump = std::get_if<Jump>(&stmt.node);
    if (jump != nullptr && jump->label == label) jump->kind = Jump::Kind::kBreak;
  });
  return {{Scope{.label = label, .body = std::move(block)}}};
}

Block first_trip(const Loop& loop) {
  const Expr counter = variable({.name = loop.counter, .type = {Scalar::kI32}});
  Block trip = {{Assign{counter, loop.start}}};
  insert_statements(trip, trip.size(), loop.head);
  insert_statements(trip, trip.size(), loop.body);
  return trip;
}

std::optional<Block> chosen_contents(const Stmt& stmt, Sites& sites) {
  if (const auto* branch = std::get_if<If>(&stmt.node)) {
    if (sites.next_is_chosen()) return branch->then_body;
    if (!branch->else_body.empty() && sites.next_is_chosen()) return branch->else_body;
  } else if (const auto* loop = std::get_if<Loop>(&stmt.node)) {
    if (sites.next_is_chosen()) return without_jumps_to(loop->label, first_trip(*loop));
    if (sites.next_is_chosen()) return as_scope(loop->label, first_trip(*loop));
  } else if (const auto* selection = std::get_if<Switch>(&stmt.node)) {
    for (const SwitchCase& arm : selection->cases) {
      if (sites.next_is_chosen()) return without_jumps_to(selection->label, arm.body);
    }
  } else if (const auto* scope = std::get_if<Scope>(&stmt.node)) {
    if (sites.next_is_chosen()) return without_jumps_to(scope->label, scope->body);
  }
  return std::nullopt;
}

}  // namespace

// Replaces an `if` or a switch by one arm, a loop by its first trip, and a scope by its body.
void unwrap_statements(Program& program, Sites& sites) {
  for (const Position& position : positions_in(program)) {
    if (auto contents = chosen_contents(position.stmt(), sites))
      return replace_statement(position, std::move(*contents));
  }
}

}  // namespace warpdiff
