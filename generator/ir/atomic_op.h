#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "generator/ir/scalar.h"

namespace warpdiff {

struct AtomicOp {
  std::string_view name;
  std::string_view cuda;    // The function; it takes the address and then the operands.
  std::string_view helper;  // Its definition, if CUDA has none.
  std::vector<Scalar> types;
  int operand_count;
  // Threads may apply it to one address with different operands, in any order. Otherwise theirs must be equal.
  bool commutes;
  // The new contents, before truncation.
  Word (*evaluate)(Scalar type, Word old, Word first, Word second);
};

std::span<const AtomicOp> all_atomic_ops();
const AtomicOp* find_atomic_op(std::string_view name);

}  // namespace warpdiff
