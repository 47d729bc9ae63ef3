// Identities that no compiler can see through: byte permutes whose selector only the GPU knows. An empty asm leaves
// nothing in the PTX, and an xor with an unknown zero still tells the optimiser which bits of its operand are known.
#include "generator/ops/rows.h"

namespace warpdiff::ops {
namespace {

std::string hidden(Scalar type, std::string_view zero) {
  const auto through = [&](std::string_view function, std::string_view bits) {
    return join({function, "(", bits, ", ", zero, ")"});
  };
  if (type == kBool)
    return join(
        {"$0 != ", cast(kBool, zero.find(' ') == std::string_view::npos ? std::string(zero) : join({"(", zero, ")"}))});
  if (type == kF32) return join({"__uint_as_float(", through("opaque", "__float_as_uint($0)"), ")"});
  if (type == kF64) return join({"__longlong_as_double(", through("opaque64", "__double_as_longlong($0)"), ")"});
  if (type == kU32 || type == kU64) return through(type == kU32 ? "opaque" : "opaque64", "$0");
  if (bits_of(type) == 64) return cast(type, through("opaque64", "$0"));
  return cast(type, through("opaque", cast(unsigned_type(type), "$0")));
}

void add_identities(Rows& rows, std::string_view family, std::string_view zero) {
  for (const ScalarInfo& type : kScalars) {
    Op& op = add_uniform(rows, {.weight = 0}, family, type.scalar, 1, hidden(type.scalar, zero),
                         [](In in) { return in[0]; });
    op.helpers = {"__constant__ unsigned opaque_zero = 0;"};
    if (type.bits == 1) continue;
    op.helpers.push_back(
        device_function("unsigned opaque(unsigned x, unsigned zero)", {"return __byte_perm(x, 0, 0x3210 ^ zero);"}));
    if (type.bits < 64) continue;
    op.helpers.push_back(
        device_function("unsigned long long opaque64(unsigned long long x, unsigned zero)",
                        {"return (unsigned long long)opaque(x >> 32, zero) << 32 | opaque(x, zero);"}));
  }
}

}  // namespace

void add_opaque(Rows& rows) {
  add_identities(rows, "opaque", "opaque_zero");
  add_identities(rows, "opaque_lane", "opaque_zero & threadIdx.x");
}

}  // namespace warpdiff::ops
