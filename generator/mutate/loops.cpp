// Mutators that change how a loop is written.
#include "generator/mutate/mutators.h"

namespace warpdiff::mutation {
namespace {

using Form = Loop::Form;

constexpr size_t kMostStatementsWrittenOut = 12;

}  // namespace

// A form that tests after each trip makes one even where the other makes none.
bool change_loop_form(MutationContext& mutation, const ProgramPoint& position) {
  auto* loop = std::get_if<Loop>(&position.stmt().node);
  if (loop == nullptr || loop->side_entry) return false;
  const Form form = mutation.rng().pick({Form::kFor, Form::kWhile, Form::kDo, Form::kGoto});
  if (form == loop->form || (form == Form::kGoto && !mutation.allows(Feature::kGoto))) return false;
  if (mutation.safety().is_delicate(*position.function, position.stmt())) return false;
  loop->form = form;
  if (form == Form::kGoto) loop->unroll.reset();
  return true;
}

bool change_unrolling(MutationContext& mutation, const ProgramPoint& position) {
  auto* loop = std::get_if<Loop>(&position.stmt().node);
  if (loop == nullptr || loop->form == Form::kGoto || !mutation.allows(Feature::kUnroll)) return false;
  const auto unroll = mutation.rng().pick<std::optional<int>>({std::nullopt, std::nullopt, 0, 1, 1, 2, 3, 4});
  return std::exchange(loop->unroll, unroll) != unroll;
}

bool write_out_loop(MutationContext& mutation, const ProgramPoint& position) {
  const auto* loop = std::get_if<Loop>(&position.stmt().node);
  if (loop == nullptr || loop->condition || loop->side_entry || loop->stride) return false;
  if (any_stmt(position.stmt(), is<Jump>)) return false;
  if (loop->start.kind != Expr::Kind::kConstant || loop->limit.kind != Expr::Kind::kConstant) return false;
  const Expr counter = variable(*find_variable(mutation.program, *position.function, loop->counter));
  const int64_t limit = to_integer(loop->limit.bits, Scalar::kI32);
  Block trips;
  for (int64_t value = to_integer(loop->start.bits, Scalar::kI32);; value += loop->step) {
    const bool skips_test = trips.empty() && (loop->form == Form::kDo || loop->form == Form::kGoto);
    trips.push_back({Assign{counter, constant(Scalar::kI32, value)}});
    if (!skips_test && (loop->step > 0 ? value >= limit : value <= limit)) break;
    std::ranges::copy(loop->body, std::back_inserter(trips));
    if (trips.size() > kMostStatementsWrittenOut) return false;
  }
  replace_statement(position, std::move(trips));
  return true;
}

}  // namespace warpdiff::mutation
