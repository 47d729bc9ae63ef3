// Identities that no compiler can see through. An empty asm would not do: it leaves nothing in the PTX.
#include "generator/ops/rows.h"

namespace warpdiff::ops {
namespace {

std::string xor_with(Scalar type, std::string_view zero) {
  if (type == kBool) return join({"$0 != ", cast(kBool, zero)});
  if (type == kF32) return join({"__uint_as_float(__float_as_uint($0) ^ ", cast(kU32, zero), ")"});
  if (type == kF64) return join({"__longlong_as_double(__double_as_longlong($0) ^ ", zero, ")"});
  return unpromoted(type, join({"$0 ^ ", type == kU64 ? std::string(zero) : cast(type, zero)}));
}

void add_identities(Rows& rows, std::string_view family, std::string_view zero) {
  for (const ScalarInfo& type : kScalars) {
    Op& op = add_uniform(rows, {.weight = 0}, family, type.scalar, 1, xor_with(type.scalar, zero),
                         [](In in) { return in[0]; });
    op.helpers = {"__constant__ unsigned long long opaque_zero = 0;"};
  }
}

}  // namespace

void add_opaque(Rows& rows) {
  add_identities(rows, "opaque", "opaque_zero");
  add_identities(rows, "opaque_lane", "(opaque_zero & threadIdx.x)");
}

}  // namespace warpdiff::ops
