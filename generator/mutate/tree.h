#pragma once

#include <string>
#include <unordered_set>

#include "generator/edit/queries.h"
#include "generator/ir/effects.h"

// How mutators classify and weigh code.
namespace warpdiff::mutation {

using Names = std::unordered_set<std::string>;

// Whether one thread can see in it what another wrote.
bool is_common_memory(const Variable& global);

bool is_cast(const Expr& expr);
// A barrier, a warp operation, a wait or anything else that ties threads together.
inline bool is_collective(const Stmt& stmt) { return effects_of(stmt).cooperates(); }
inline bool has_collectives(const Program& program) { return any_stmt(program, is_collective); }
// A child launch or a print, of which a run may make only so many.
inline bool is_rationed(const Stmt& stmt) {
  const auto* intrinsic = std::get_if<Intrinsic>(&stmt.node);
  return is<ChildLaunch>(stmt) || (intrinsic != nullptr && intrinsic->row->feature == Feature::kPrintf);
}

// Takes out the casts between integers that make no difference.
void drop_idle_casts(Stmt& stmt);

// Operations, calls and choices, without casts: roughly what costs compile time.
int count_operations(const Expr& expr);
int count_own_operations(const Stmt& stmt);
int count_operations(const Program& program);

}  // namespace warpdiff::mutation
