#include "corpus/reduce/passes.h"
#include "corpus/reduce/rows.h"
#include "generator/edit/queries.h"
#include "generator/ir/build.h"

namespace warpdiff {
namespace {

void add_varying_parts(const Program& program, const Expr& expr, std::vector<const Expr*>& parts) {
  if (is_input(program, expr)) return;
  for (const Expr& operand : expr.operands) {
    if (!operand.type.is_scalar() || operand.kind == Expr::Kind::kConstant) continue;
    parts.push_back(&operand);
    add_varying_parts(program, operand, parts);
  }
}

}  // namespace

// Replaces integer arithmetic by the negation, complement or magnitude of something inside it. Compilers find those in
// many spellings, such as x * -1 or a division by a negative constant.
void replace_by_negations(Program& program, Sites& sites) {
  for (const Value& value : scalars_among(values_in(program))) {
    Expr& expr = *value.expr;
    if (!is_application(expr) || is_conversion(expr) || !is_integer(expr.type.scalar)) continue;
    std::vector<const Expr*> parts;
    add_varying_parts(program, expr, parts);
    for (const std::string family : {"neg.", "not.", "abs."}) {
      const Op* op = find_op(family + std::string(info(expr.type.scalar).name));
      for (const Expr* part : parts) {
        if (op == nullptr || !sites.next_is_chosen()) continue;
        expr = operation(*op, {convert(*part, expr.type.scalar)});
        return;
      }
    }
  }
}

}  // namespace warpdiff
