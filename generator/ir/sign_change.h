#pragma once

#include "generator/ir/expr.h"

namespace warpdiff {

// Whether it casts between integers of one width, which leaves the bits as they are.
inline bool is_sign_change(const Expr& expr) {
  if (expr.kind != Expr::Kind::kApply || expr.operands.size() != 1) return false;
  const Scalar from = expr.operands[0].type.scalar;
  const Scalar to = expr.type.scalar;
  return is_integer(from) && is_integer(to) && bits_of(from) == bits_of(to) && expr.op->family() == "cvt";
}

}  // namespace warpdiff
