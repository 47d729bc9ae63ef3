#pragma once

#include <string>
#include <string_view>

namespace warpdiff {

// CUDA source whose cubin is what the compiler's own ptxas makes of the PTX, for the target that the compiler is given.
// NVRTC takes no PTX and drops asm outside functions, but one function's asm can close it and open another.
std::string source_holding_ptx(std::string_view ptx);

inline constexpr std::string_view kPtxHeadEnd = ".address_size 64";
inline constexpr std::string_view kBeforeHeldPtx =
    R"(extern "C" __device__ __attribute__((used)) void holder() { asm volatile("ret; }\n" R"ptx()";
inline constexpr std::string_view kAfterHeldPtx = R"()ptx" "\n.func rest_of_holder() {"); })";

}  // namespace warpdiff
