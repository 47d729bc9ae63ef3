#include "generator/ir/effects.h"

#include "generator/ir/stmt.h"

namespace warpdiff {

namespace {

std::vector<const Expr*> operands_where(const Stmt& stmt, bool (*holds)(const Parameter&)) {
  std::vector<const Expr*> operands;
  const auto* intrinsic = std::get_if<Intrinsic>(&stmt.node);
  for (size_t position = 0; intrinsic != nullptr && position < intrinsic->operands.size(); ++position) {
    if (holds(intrinsic->row->parameter(position))) operands.push_back(&intrinsic->operands[position]);
  }
  return operands;
}

}  // namespace

Effects effects_of(const Stmt& stmt) {
  return std::visit(Overloaded{
                        [](const Intrinsic& intrinsic) { return intrinsic.row->effects; },
                        [](const ChildLaunch&) { return Effects{.is_kept = true}; },
                        [](const Assign&) { return Effects{}; },
                        [](const Evaluate&) { return Effects{}; },
                        [](const If&) { return Effects{}; },
                        [](const Loop&) { return Effects{}; },
                        [](const Switch&) { return Effects{}; },
                        [](const Scope&) { return Effects{}; },
                        [](const Jump&) { return Effects{}; },
                        [](const Return&) { return Effects{}; },
                    },
                    stmt.node);
}

std::vector<const Expr*> results_of(const Stmt& stmt) {
  std::vector<const Expr*> places;
  if (const auto* assign = std::get_if<Assign>(&stmt.node)) places.push_back(&assign->place);
  if (const auto* intrinsic = std::get_if<Intrinsic>(&stmt.node)) {
    for (const Expr& result : intrinsic->results) places.push_back(&result);
  }
  return places;
}

std::vector<const Expr*> memory_operands_of(const Stmt& stmt) {
  return operands_where(stmt, [](const Parameter& parameter) { return parameter.kind == Parameter::Kind::kMemory; });
}

std::vector<const Expr*> memory_written_by(const Stmt& stmt) {
  return operands_where(stmt, [](const Parameter& parameter) { return parameter.writes; });
}

}  // namespace warpdiff
