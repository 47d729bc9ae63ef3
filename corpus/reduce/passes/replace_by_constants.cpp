#include <algorithm>
#include <cstring>

#include "corpus/reduce/passes.h"
#include "corpus/reduce/plain_values.h"
#include "corpus/reduce/rows.h"
#include "generator/edit/positions.h"
#include "generator/edit/queries.h"
#include "generator/interp/interpret.h"
#include "generator/ir/build.h"
#include "generator/ir/validate.h"

namespace warpdiff {
namespace {

std::optional<Word> folded(const Expr& expr) {
  if (expr.kind == Expr::Kind::kConstant) return expr.bits;
  if (!is_application(expr)) return std::nullopt;
  Operands operands = {};
  for (size_t position = 0; position < expr.operands.size(); ++position) {
    const std::optional<Word> operand = folded(expr.operands[position]);
    if (!operand) return std::nullopt;
    operands.at(position) = *operand;
  }
  return expr.op->evaluate(operands);
}

// The last value that the expression takes in thread 0; zero if it never gets there.
std::optional<Word> observed(const Program& program, size_t value_number) {
  Program probe = program;
  const Value value = scalars_among(values_in(probe, probe.kernel))[value_number];
  const Variable seen = {.name = "observed_", .type = array_of({Scalar::kU64}, 1), .storage = Storage::kRow};
  probe.globals.insert(probe.globals.begin(), seen);
  insert_statements(*value.position.block, value.position.index,
                    {{Assign{element(variable(seen), 0), convert(*value.expr, Scalar::kU64)}}});
  if (std::ranges::all_of(probe.globals, [](const Variable& global) { return global.fill.values.empty(); })) {
    probe.shape.blocks = 1;
  }
  if (validate(probe)) return std::nullopt;
  const Interpretation interpretation = interpret(probe);
  if (!interpretation.defined()) return std::nullopt;
  Word bits = 0;
  std::memcpy(&bits, interpretation.outputs.front().data(), sizeof bits);
  return bits;
}

}  // namespace

// Replaces a value by what it folds to, or else by 0 or 1.
void replace_by_constants(Program& program, Sites& sites) {
  for (const Value& value : scalars_among(values_in(program))) {
    Expr& expr = *value.expr;
    if (expr.kind == Expr::Kind::kConstant || is_input(program, expr)) continue;
    const Scalar type = expr.type.scalar;
    const std::optional<Word> known = folded(expr);
    for (const Word bits : known ? std::vector{*known} : std::vector{Word{0}, constant_one(type).bits}) {
      if (!sites.next_is_chosen()) continue;
      expr = constant(type, bits);
      return;
    }
  }
}

// Replaces a value in the kernel by one that the interpreter sees it take: right for table entries, counters and calls
// that the compiler works out too.
void replace_by_observed_values(Program& program, Sites& sites) {
  const std::vector<Value> values = scalars_among(values_in(program, program.kernel));
  for (size_t number = 0; number < values.size(); ++number) {
    Expr& expr = *values[number].expr;
    if (folded(expr) || is_input(program, expr) || !sites.next_is_chosen()) continue;
    if (const std::optional<Word> bits = observed(program, number)) expr = constant(expr.type.scalar, *bits);
    return;
  }
}

}  // namespace warpdiff
