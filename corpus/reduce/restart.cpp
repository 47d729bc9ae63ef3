#include "corpus/reduce/restart.h"

#include "generator/edit/positions.h"
#include "generator/ir/build.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

bool is_short(const Loop& loop) {
  bool has_jump = false;
  for_each_stmt(loop.body, [&](const Stmt& stmt) { has_jump |= std::holds_alternative<Jump>(stmt.node); });
  return loop.form == Loop::Form::kFor && loop.step == 1 && !loop.stride && !has_jump &&
         loop.start == constant(Scalar::kI32, 0) && loop.limit.kind == Expr::Kind::kConstant && loop.limit.bits <= 2;
}

Block trips_from(Word trip, const Loop& loop) {
  Block trips = {{Assign{variable({.name = loop.counter, .type = {Scalar::kI32}}), constant(Scalar::kI32, trip)}}};
  if (trip == loop.limit.bits) return trips;
  Block rest = loop.body;
  insert_statements(rest, rest.size(), trips_from(trip + 1, loop));
  insert_statements(trips, 1, loop.condition ? Block{{If{*loop.condition, std::move(rest)}}} : std::move(rest));
  return trips;
}

void unroll_in(Block& block) {
  Block rewritten;
  for (Stmt& stmt : block) {
    for_each_body(stmt, unroll_in);
    const auto* loop = std::get_if<Loop>(&stmt.node);
    insert_statements(rewritten, rewritten.size(),
                      loop != nullptr && is_short(*loop) ? trips_from(0, *loop) : Block{std::move(stmt)});
  }
  block = std::move(rewritten);
}

}  // namespace

Program with_short_loops_unrolled(Program program) {
  for_each_function(program, [](Function& function) { unroll_in(function.body); });
  return program;
}

Program on_many_inputs(Program program) {
  if (program.shape.threads() > 1) return program;
  program.shape = {32, {128, 1, 1}};
  for (Variable& global : program.globals) {
    if (global.storage != Storage::kBuffer && global.storage != Storage::kRow) continue;
    global.storage = Storage::kRow;
    global.fill = global.is_const ? Fill{.seed = 1} : Fill{};
  }
  return program;
}

}  // namespace warpdiff
