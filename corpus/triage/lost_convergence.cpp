#include "corpus/triage/lost_convergence.h"

#include "corpus/reduce/restart.h"
#include "corpus/reduce/rows.h"
#include "generator/edit/locals.h"
#include "generator/edit/queries.h"
#include "generator/ir/build.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

constexpr uint32_t kWarpSize = 32;
constexpr int kLaunches = 8;

void output(Program& program, Expr value) {
  Stmt store = store_to_new_output(program, std::move(value));
  program.kernel.body.push_back(std::move(store));
}

// The first so many statements, with all that they compute kept alive. Dead code stays, for it can still diverge.
Program cut_after(Program program, size_t count) {
  program.kernel.body.resize(count, {Return{}});
  for (const Stmt& stmt : Block(program.kernel.body)) {
    const auto* assign = std::get_if<Assign>(&stmt.node);
    if (assign != nullptr && assign->place.kind == Expr::Kind::kVariable && assign->place.type.is_scalar()) {
      output(program, assign->place);
    }
  }
  if (program.shape.block_size() % kWarpSize != 0) program.shape.block = {kWarpSize, 1, 1};
  return program;
}

// Each ends where lanes should have come together again.
void add_beginnings(const Program& program, std::vector<Program>& beginnings) {
  for (size_t index = 0; index < program.kernel.body.size(); ++index) {
    const Stmt& stmt = program.kernel.body[index];
    // A call that has effects can only stand alone.
    const auto* assign = std::get_if<Assign>(&stmt.node);
    const Expr* whole_call = assign != nullptr && assign->value.is_call() ? &assign->value : nullptr;
    for_each_operand(stmt, [&](const Expr& operand, Use use) {
      for_each_subexpr(program, operand, use, [&](const Expr& expr, Use part_use) {
        if (expr.is_call() && &expr != whole_call && part_use == Use::kValue && expr.type.is_scalar()) {
          output(beginnings.emplace_back(cut_after(program, index)), expr);
        }
      });
    });
    bool may_diverge = whole_call != nullptr || std::holds_alternative<Evaluate>(stmt.node);
    for_each_body(stmt, [&](const Block&) { may_diverge = true; });
    if (may_diverge) beginnings.push_back(cut_after(program, index + 1));
  }
}

// A loop may itself be what is upset, and a copy may not be left pending.
std::vector<Program> beginnings_of(const Program& program) {
  std::vector<Program> beginnings;
  add_beginnings(program, beginnings);
  Program plainer = with_short_loops_unrolled(program);
  std::erase_if(plainer.kernel.body, [](const Stmt& stmt) { return effects_of(stmt).is_pending; });
  if (plainer != program) add_beginnings(plainer, beginnings);
  return beginnings;
}

// A thread that goes wrong on its own has met another bug, whatever its warp does.
bool needs_other_threads(const Program& reduced, Trial& trial) {
  return any_stmt(reduced, [](const Stmt& stmt) { return effects_of(stmt).cooperates(); }) ||
         reduce_launch(reduced, trial.predicate(), trial.limits()).shape.threads() > 1;
}

}  // namespace

std::optional<Specimen> as_lost_convergence(const Program& reduced, Trial& trial, const TriageBackend& backend) {
  const Failure wrong = {{Verdict::kMismatch}, trial.failure().build};
  for (Program& program : beginnings_of(reduced)) {
    const std::optional<Specimen> control = specimen_of(program);
    const Expr choice = fresh_input(program, Scalar::kBool);
    const Expr votes = new_local(program, program.kernel, {Scalar::kU32});
    program.kernel.body.push_back(
        {Intrinsic{&intrinsic_named("ballot.bool"), {constant(Scalar::kU32, ~Word{0}), choice}, {votes}}});
    output(program, votes);
    std::optional<Specimen> voting = specimen_of(std::move(program));
    if (!control || !voting || !is_pass(backend.retest(*control, wrong, kLaunches).verdict)) continue;
    if (backend.retest(*voting, wrong, kLaunches) != wrong.outcome) continue;
    return needs_other_threads(reduced, trial) ? voting : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace warpdiff
