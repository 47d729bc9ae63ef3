#include "corpus/triage/fault.h"

#include "corpus/reduce/cuts.h"
#include "generator/ir/build.h"
#include "generator/ir/place.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

// The bound is opaque, or the compiler would drop a test that it can prove.
Program with_bounded_indices(Program program) {
  for_each_function(program, [&](Function& function) {
    const VariableTable variables = variables_of(program, function);
    for_each_expr(program, function.body, [&](Expr& expr, Use) {
      if (expr.kind != Expr::Kind::kIndex || expr.operands[1].kind == Expr::Kind::kConstant) return;
      const Expr& array = expr.operands[0];
      if (!array.type.is_array()) return;
      const Type& declared = array.kind == Expr::Kind::kVariable ? variables.at(array.name)->type : array.type;
      const Expr last = operation(op_for("opaque", Scalar::kU32), {constant(Scalar::kU32, declared.extents[0] - 1)});
      expr.operands[1] = binary("min", convert(std::move(expr.operands[1]), Scalar::kU32), last);
    });
  });
  return program;
}

}  // namespace

std::optional<Specimen> fault_as_wrong_value(const Program& faulting, const std::string& build,
                                             const TriageBackend& backend) {
  std::optional<Specimen> tried;
  const auto verdict_on = [&](Program program) {
    tried = specimen_of(std::move(program));
    return tried ? backend.retest(*tried, {{Verdict::kFault}, build}).verdict : Verdict::kInvalid;
  };
  if (Program bounded = with_bounded_indices(faulting);
      bounded != faulting && verdict_on(std::move(bounded)) == Verdict::kMismatch)
    return tried;
  // The value goes wrong before the access does, so a kernel that ends between the two shows it.
  size_t right = 0;
  size_t faults = faulting.kernel.body.size();
  while (faults - right > 1 && !backend.should_stop()) {
    const size_t middle = (right + faults) / 2;
    Program start = faulting;
    keep_start(start, middle);
    const Verdict verdict = verdict_on(std::move(start));
    if (verdict == Verdict::kMismatch) return tried;
    (verdict == Verdict::kFault ? faults : right) = middle;
  }
  return std::nullopt;
}

}  // namespace warpdiff
