#include "generator/emit/module_budget.h"

#include "generator/emit/mentions.h"
#include "generator/ir/layout.h"
#include "generator/ir/limits.h"

namespace warpdiff {
namespace {

bool is_call_through_pointer(const Expr& expr) { return expr.kind == Expr::Kind::kCallEither; }

}  // namespace

bool ModuleBudget::try_add(const Program& program) {
  const size_t constant = constant_bytes_ + constant_bytes(program);
  const size_t own_shared = shared_bytes(program);
  const bool is_pooled = own_shared > 0 && emitter::has_expression(program, is_call_through_pointer);
  // Two programs' variables may need padding between them that neither needs alone.
  const size_t padding = pooled_shared_bytes_ > 0 ? kMaxAlignment : 0;
  const size_t shared = pooled_shared_bytes_ + (is_pooled ? padding + own_shared : 0);
  if (constant > kMaxConstantBytes || shared > kMaxSharedBytes) return false;
  constant_bytes_ = constant;
  pooled_shared_bytes_ = shared;
  return true;
}

}  // namespace warpdiff
