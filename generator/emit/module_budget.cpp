#include "generator/emit/module_budget.h"

#include "generator/ir/layout.h"
#include "generator/ir/limits.h"
#include "generator/ir/usage.h"

namespace warpdiff {

bool ModuleBudget::try_add(const Program& program) {
  constexpr int kMostIndirectCallers = 3;
  const size_t constant = constant_bytes_ + constant_bytes(program);
  const size_t own_shared = shared_bytes(program);
  const bool is_indirect = calls_indirectly(program);
  const bool is_pooled = own_shared > 0 && is_indirect;
  // Two programs' variables may need padding between them that neither needs alone.
  const size_t padding = pooled_shared_bytes_ > 0 ? kMaxAlignment : 0;
  const size_t shared = pooled_shared_bytes_ + (is_pooled ? padding + own_shared : 0);
  if (constant > kMaxConstantBytes || shared > kMaxSharedBytes) return false;
  if (is_indirect && indirect_callers_ == kMostIndirectCallers) return false;
  indirect_callers_ += is_indirect ? 1 : 0;
  constant_bytes_ = constant;
  pooled_shared_bytes_ = shared;
  return true;
}

}  // namespace warpdiff
