#pragma once

#include "generator/intrinsics/table.h"

namespace warpdiff::intrinsics {

// What an atomic or a bulk reduction does to one integer.
struct Update {
  std::string_view name;
  std::string_view cuda;  // CUDA's function.
  std::vector<Scalar> types;
  size_t operand_count;
  bool commutes;
  // The new contents, before truncation.
  Word (*apply)(Scalar type, Word old, Word first, Word second);
  // The same in C++, from the unsigned `old` and `x` and their real type T. Empty for a compare-and-swap itself.
  std::string_view formula = {};

  // Such as "add.u32". PTX has no sub or cas_mul.
  [[nodiscard]] std::string ptx(Scalar type) const;
};

std::span<const Update> all_updates();

}  // namespace warpdiff::intrinsics
