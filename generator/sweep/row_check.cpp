#include "generator/sweep/row_check.h"

#include <fmt/format.h>

#include <algorithm>

#include "generator/gen/guard.h"
#include "generator/ir/boundary.h"
#include "generator/ir/build.h"
#include "generator/sweep/draft.h"

namespace warpdiff {
namespace {

constexpr int kLiteralsTried = 12;

using OperandColumn = std::vector<Word>;  // One operand of every thread.

// Fills the column with each boundary value `run` times over, and gives the number of threads after which that repeats.
size_t lay_boundaries(OperandColumn& column, const Operand& operand, size_t run, size_t threads) {
  OperandColumn values;
  std::ranges::copy_if(boundary_values(operand.type), std::back_inserter(values),
                       [&](Word value) { return contains(operand.domain, operand.type, value); });
  for (size_t thread = 0; thread < threads; ++thread) column[thread] = values[thread / run % values.size()];
  return run * values.size();
}

Program row_check(const Op& op, int variant) {
  Rng rng(variant);
  Program program = {.shape = kSweepShape};
  std::vector<Expr> operands;
  size_t run = 1;
  for (const Operand& operand : op.operands) {
    if (operand.domain.literal) {
      const bool can_count_through = operand.domain.high - operand.domain.low < kLiteralsTried;
      operands.push_back(can_count_through ? constant(operand.type, operand.domain.low + variant)
                                           : constant_for(operand, rng));
    } else {
      OperandColumn column(kSweepShape.threads());
      for (Word& value : column) value = constant_for(operand, rng).bits;
      if (program.globals.size() < 2) run = lay_boundaries(column, operand, run, column.size() / 2);

      program.globals.push_back({.name = fmt::format("in{}", operands.size()),
                                 .type = array_of({operand.type}, 1),
                                 .storage = Storage::kRow,
                                 .is_const = true,
                                 .fill = {.values = std::move(column)}});
      operands.push_back(element(variable(program.globals.back()), 0));
    }
  }
  program.kernel.locals = {{.name = "result", .type = {op.result}}};
  const Expr result = variable(program.kernel.locals[0]);
  program.kernel.body.push_back({Assign{result, operation(op, std::move(operands))}});
  program.kernel.body.push_back(store_to_new_output(program, result));
  return program;
}

}  // namespace

std::vector<Program> row_checks(const Op& op) {
  int64_t count = 1;
  for (const Operand& operand : op.operands) {
    if (operand.domain.literal) count = std::min<int64_t>(operand.domain.high - operand.domain.low + 1, kLiteralsTried);
  }
  std::vector<Program> checks;
  checks.reserve(count);
  for (int variant = 0; variant < count; ++variant) checks.push_back(row_check(op, variant));
  return checks;
}

std::string describe_row_check(const Program& check, uint32_t thread) {
  const Expr& applied = std::get<Assign>(check.kernel.body.front().node).value;
  std::vector<Word> values;
  for (const Expr& operand : applied.operands) {
    const bool is_constant = operand.kind == Expr::Kind::kConstant;
    values.push_back(is_constant ? operand.bits
                                 : find_named(check.globals, operand.operands[0].name)->fill.values[thread]);
  }
  return fmt::format("{}({:#x})", applied.op->name, fmt::join(values, ", "));
}

}  // namespace warpdiff
