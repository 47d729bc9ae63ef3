#include <cstdlib>
#include <utility>

#include "corpus/reduce/passes.h"
#include "generator/edit/positions.h"
#include "generator/ir/build.h"

namespace warpdiff {
namespace {

void make_two_trips(Loop& loop) {
  loop.start = constant(Scalar::kI32, 0);
  loop.limit = constant(Scalar::kI32, 2);
  loop.step = 1;
  loop.stride.reset();
}

// Each says whether it made the edit.

bool simplify(If& branch, Sites& sites) {
  if (branch.else_body.empty() || !sites.next_is_chosen()) return false;
  branch.then_body = std::exchange(branch.else_body, {});
  return true;
}

bool simplify(Loop& loop, Sites& sites) {
  if (loop.side_entry && sites.next_is_chosen()) {
    loop.side_entry.reset();
    insert_statements(loop.body, 0, std::exchange(loop.head, {}));
  } else if (loop.condition && sites.next_is_chosen()) {
    loop.condition.reset();
  } else if (loop.stride && sites.next_is_chosen()) {
    loop.stride.reset();
  } else if (loop.unroll && sites.next_is_chosen()) {
    loop.unroll.reset();
  } else if (!loop.side_entry && loop.form != Loop::Form::kFor && sites.next_is_chosen()) {
    loop.form = Loop::Form::kFor;
  } else if (!loop.side_entry && loop.form == Loop::Form::kGoto && sites.next_is_chosen()) {
    loop.form = Loop::Form::kDo;
  } else if (std::abs(loop.step) > 1 && sites.next_is_chosen()) {
    loop.step /= std::abs(loop.step);
  } else if (loop.step < 0 && sites.next_is_chosen()) {
    loop.step = -loop.step;
    std::swap(loop.start, loop.limit);
  } else if (sites.next_is_chosen()) {
    make_two_trips(loop);
  } else if (!loop.side_entry && loop.form != Loop::Form::kFor && sites.next_is_chosen()) {
    make_two_trips(loop);
    loop.form = Loop::Form::kFor;
  } else {
    return false;
  }
  return true;
}

bool simplify(Switch& selection, Sites& sites) {
  for (const Stretch& range : halvings(selection.cases.size())) {
    if (!sites.next_is_chosen()) continue;
    const auto first = selection.cases.begin();
    selection.cases.erase(first + static_cast<ptrdiff_t>(range.begin), first + static_cast<ptrdiff_t>(range.end));
    return true;
  }
  return false;
}

bool simplify(Scope& scope, Sites& sites) {
  if (!scope.is_lambda || !sites.next_is_chosen()) return false;
  scope.is_lambda = false;
  return true;
}

bool simplify(ChildLaunch& launch, Sites& sites) {
  if (launch.stream == ChildLaunch::Stream::kDefault || !sites.next_is_chosen()) return false;
  launch.stream = ChildLaunch::Stream::kDefault;
  return true;
}

}  // namespace

// Takes one complication from a statement: an arm, a case, a side entry, a pragma, an odd step or a stream.
void simplify_statements(Program& program, Sites& sites) {
  for (const Position& position : positions_in(program)) {
    Stmt& stmt = position.stmt();
    if (auto* branch = std::get_if<If>(&stmt.node); branch != nullptr && simplify(*branch, sites)) return;
    if (auto* loop = std::get_if<Loop>(&stmt.node); loop != nullptr && simplify(*loop, sites)) return;
    if (auto* selection = std::get_if<Switch>(&stmt.node); selection != nullptr && simplify(*selection, sites)) return;
    if (auto* scope = std::get_if<Scope>(&stmt.node); scope != nullptr && simplify(*scope, sites)) return;
    if (auto* launch = std::get_if<ChildLaunch>(&stmt.node); launch != nullptr && simplify(*launch, sites)) return;
  }
}

}  // namespace warpdiff
