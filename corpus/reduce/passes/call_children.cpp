#include <ranges>

#include "corpus/reduce/passes.h"
#include "generator/edit/locals.h"
#include "generator/edit/positions.h"
#include "generator/edit/queries.h"
#include "generator/ir/build.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

using enum Builtin;

// What a child's thread knows of its grid, in the order of the parameters that stand for it.
constexpr auto kCoordinates = std::to_array<Builtin>({kBlock, kThread, kBlocks, kBlockSize});

void take_coordinates_as_parameters(const Program& program, Function& child) {
  for (const Builtin coordinate : kCoordinates) {
    const Expr parameter = new_local(program, child, {Scalar::kU32});
    child.parameters.push_back(child.locals.back());
    child.locals.pop_back();
    rewrite_exprs(program, child.body, [&](Expr& expr) {
      if (expr == builtin(coordinate) || (coordinate == kThread && expr == builtin(kThreadX))) expr = parameter;
    });
  }
}

Stmt loop_up_to(const Expr& counter, const Expr& count, Stmt body) {
  return {Loop{.counter = counter.name,
               .start = constant(Scalar::kI32, 0),
               .limit = convert(count, Scalar::kI32),
               .body = {std::move(body)}}};
}

Block loops_over_grid(const Program& program, Function& caller, ChildLaunch launch) {
  const Expr blocks = new_local(program, caller, {Scalar::kU32});
  const Expr threads = new_local(program, caller, {Scalar::kU32});
  const Expr block = new_local(program, caller, {Scalar::kI32});
  const Expr thread = new_local(program, caller, {Scalar::kI32});
  std::vector<Expr>& arguments = launch.call.operands;
  arguments.insert(arguments.end(), {convert(block, Scalar::kU32), convert(thread, Scalar::kU32), blocks, threads});
  return {{Assign{blocks, launch.blocks}},
          {Assign{threads, launch.threads}},
          loop_up_to(block, blocks, loop_up_to(thread, threads, {Evaluate{launch.call}}))};
}

void make_function(Program& program, Function& child, bool keeps_grid) {
  child.is_child = false;
  if (keeps_grid) take_coordinates_as_parameters(program, child);
  const std::vector<Position> positions = positions_in(program);
  // Backwards, so that an edit moves only what has been dealt with.
  for (const Position& position : std::views::reverse(positions)) {
    const auto* launch = std::get_if<ChildLaunch>(&position.stmt().node);
    if (launch == nullptr || launch->call.name != child.name) continue;
    replace_statement(
        position, keeps_grid ? loops_over_grid(program, *position.function, *launch) : Block{{Evaluate{launch->call}}});
  }
}

}  // namespace

// Turns a child into a device function. Its launching thread calls it once, or once for each thread of its grid.
void call_children(Program& program, Sites& sites) {
  for (Function& child : program.functions) {
    if (!child.is_child) continue;
    if (sites.next_is_chosen()) return make_function(program, child, false);
    if (sites.next_is_chosen()) return make_function(program, child, true);
  }
}

}  // namespace warpdiff
