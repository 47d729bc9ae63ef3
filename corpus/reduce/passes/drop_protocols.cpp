#include <set>

#include "corpus/reduce/passes.h"
#include "generator/edit/positions.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

void drop_kind(Program& program, std::string_view label, bool leaves_barriers) {
  const auto is_of_kind = [&](const Stmt& stmt) {
    const auto* intrinsic = std::get_if<Intrinsic>(&stmt.node);
    return intrinsic != nullptr && intrinsic->row->label == label;
  };
  for_each_function(program, [&](Function& function) {
    for_each_stmt(function.body, [&](Stmt& stmt) {
      if (leaves_barriers && is_of_kind(stmt) && effects_of(stmt).waits)
        stmt = {Intrinsic{&intrinsic_named("@syncthreads")}};
    });
    erase_statements_if(function.body, is_of_kind);
  });
}

}  // namespace

// Deletes all intrinsics of one kind that cooperates, since none is defined without its partners. A barrier of the
// block may take the place of each wait.
void drop_protocols(Program& program, Sites& sites) {
  std::set<std::pair<std::string_view, bool>> choices;
  for_each_intrinsic(program, [&](const Intrinsic& intrinsic) {
    const IntrinsicRow& row = *intrinsic.row;
    if (row.effects.orders) choices.insert({{row.label, false}, {row.label, row.effects.waits}});
  });
  for (const auto& [label, leaves_barriers] : choices) {
    if (sites.next_is_chosen()) return drop_kind(program, label, leaves_barriers);
  }
}

}  // namespace warpdiff
