// The casts between any two scalars.
#include "generator/ir/float_bits.h"
#include "generator/ops/rows.h"

namespace warpdiff::ops {
namespace {

Evaluator converter(Scalar to, Scalar from) {
  if (!is_float(from)) {
    if (to == kBool) return [](In in) -> Word { return in[0] != 0; };
    if (is_float(to)) return [=](In in) { return from_real(static_cast<long double>(value_of(in[0], from)), to); };
    return [from](In in) -> Word { return to_integer(in[0], from); };
  }
  if (to == kBool) return [from](In in) -> Word { return to_real(in[0], from) != 0; };
  if (is_float(to)) return [=](In in) { return from_real(to_real(in[0], from), to); };
  return [from](In in) -> Word {
    const double value = to_real(in[0], from);
    return std::abs(value) <= 0x1p64 ? static_cast<Wide>(value) : 0;
  };
}

}  // namespace

void add_conversions(Rows& rows) {
  for (const ScalarInfo& to : kScalars) {
    for (const ScalarInfo& from : kScalars) {
      if (to.scalar == from.scalar) continue;
      Operand operand = {from.scalar};
      if (from.is_float && is_integer(to.scalar)) operand.domain = convertible_range(to.scalar, from.scalar);
      add_row(rows, {.weight = to.is_float || from.is_float ? 2 : 5}, join({"cvt.", to.name}), from.scalar, to.scalar,
              {operand}, cast(to.scalar, "$0"), converter(to.scalar, from.scalar));
    }
  }
}

}  // namespace warpdiff::ops
