#include <algorithm>

#include "corpus/reduce/passes.h"
#include "corpus/reduce/rows.h"
#include "generator/edit/queries.h"
#include "generator/ir/boundary.h"
#include "generator/ir/build.h"

namespace warpdiff {
namespace {

Word some_value_of(const Expr& expr, Rng& rng) {
  if (expr.kind == Expr::Kind::kConstant) return expr.bits;
  if (!is_application(expr)) return boundary_rich(expr.type.scalar, rng);
  Operands operands = {};
  for (size_t position = 0; position < expr.operands.size(); ++position) {
    operands[position] = some_value_of(expr.operands[position], rng);
  }
  return expr.op->evaluate(operands);
}

// The least type that seems to hold all its values.
std::optional<Scalar> narrower_type_for(const Expr& expr) {
  using enum Scalar;
  constexpr size_t kSamples = 32;
  Rng rng(0);
  std::array<Word, kSamples> samples = {};
  for (Word& sample : samples) sample = some_value_of(expr, rng);
  const Scalar own = expr.type.scalar;
  for (const Scalar type : {kBool, kU8, kI8, kU16, kI16}) {
    const auto fits = [&](Word sample) { return truncate(to_integer(truncate(sample, type), type), own) == sample; };
    if (bits_of(type) < bits_of(own) && std::ranges::all_of(samples, fits)) return type;
  }
  return std::nullopt;
}

}  // namespace

// Replaces an operation whose result is always narrow by a narrow input, or by a test if it is 0 or 1. Often all that
// a compiler uses of it is its range.
void replace_by_narrow_inputs(Program& program, Sites& sites) {
  for (const Value& value : scalars_among(values_in(program, program.kernel))) {
    Expr& expr = *value.expr;
    const Scalar type = expr.type.scalar;
    if (!is_application(expr) || !is_integer(type) || value.bounds_loop) continue;
    const std::optional<Scalar> narrow = narrower_type_for(expr);
    if (!narrow || !sites.next_is_chosen()) continue;
    expr = convert(convert(fresh_input(program, narrow == Scalar::kBool ? Scalar::kU32 : *narrow), *narrow), type);
    return;
  }
}

}  // namespace warpdiff
