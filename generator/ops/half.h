#pragma once

#include "generator/ops/inline_ptx.h"

// half and bfloat16, single and paired, as bit patterns. cuda_fp16.h takes too long to compile, so these are inline
// PTX, as they are in that header.
namespace warpdiff::ops {

inline constexpr std::array kHalfFormats = {&kF16, &kBf16};

// For a row that needs `arch` at least. Most instructions came to bfloat16 only with sm_90.
inline Traits half_traits(const FloatFormat& format, int arch = 0) {
  return {Feature::kHalf, 1, {.arch = std::max(arch, &format == &kF16 ? 60 : 90)}};
}

// "f16" for a u16, and "f16x2" for a u32.
inline std::string half_type(const FloatFormat& format, Scalar type) {
  return join({format.name, type == kU32 ? "x2" : ""});
}

// Adds a row whose result is one or two numbers of the format, with any NaN made canonical.
inline Op& add_half_row(Rows& rows, const FloatFormat& format, int arch, std::string_view opcode, Scalar result,
                        std::vector<Operand> operands, std::string text, Evaluator evaluate) {
  return add_ptx(rows, half_traits(format, arch), ptx_family(opcode), result, std::move(operands),
                 with_canonical_nans(std::move(text), format, result), std::move(evaluate));
}

}  // namespace warpdiff::ops
