#include "runner/compile/ptx_inliner.h"

#include <gmock/gmock.h>

#include <cstring>

#include "generator/emit/ptx_in_source.h"
#include "runner/compile/compiler.h"
#include "runner/compile/cubin.h"
#include "runner/compile/ptx_module.h"
#include "runner/testing/machine.h"

namespace warpdiff {
namespace {

CompileResult raw_build_of(const std::string& source, int arch = 90) {
  CompileResult result = Compiler(test_toolkit(), arch).compile({.source = source, .mode = &mode_named("raw-ptx")});
  EXPECT_EQ(result.status, CompileResult::kCompiled) << result.log;
  return result;
}

std::vector<std::string> functions_defined_in(const std::string& ptx) {
  std::vector<std::string> names;
  for (const PtxPart& part : ptx_parts(ptx)) {
    if (part.has_body) names.push_back(source_name(std::string(part.name)));
  }
  return names;
}

bool has_immediate(const Bytes& cubin, uint32_t value) {
  return std::ranges::any_of(code_sections(cubin), [&](std::span<const uint8_t> code) {
    return memmem(code.data(), code.size(), &value, sizeof value) != nullptr;
  });
}

// The same text for the host and the device.
#define FUNCTIONS(DEVICE)                                                             \
  DEVICE signed char narrow(signed char a, unsigned char b) { return a * 3 + b; }     \
  DEVICE bool is_odd(short a) { return a & 1; }                                       \
  DEVICE long long choose(bool which, short a, long long b) {                         \
    if (which) return a;                                                              \
    if (b < 0) return b - 3;                                                          \
    return 7;                                                                         \
  }                                                                                   \
  DEVICE float twice(float a) { return a + a; }                                       \
  DEVICE unsigned answer(int a) {                                                     \
    const long long first = choose(is_odd(a), a, 5) * 4099;                           \
    const long long second = choose(is_odd(a + 1), 9, a * 0x12345678901LL);           \
    return first + second + narrow(a, a) * 65537 + static_cast<int>(twice(a + 0.5f)); \
  }
#define QUOTED(...) #__VA_ARGS__
#define TEXT_OF(...) QUOTED(__VA_ARGS__)

FUNCTIONS(constexpr)  // NOLINT(bugprone-narrowing-conversions)

// With no GPU: once nothing is a call, ptxas works out the answer itself.
TEST(PtxInliner, KeepsTheMeaningOfNarrowSignedAndFloatParametersAndEarlyReturns) {
  for (const int arch : {90, 100}) {
    for (const int argument : {-1001, 77, 30000}) {
      if (!test_toolkit().supports(arch)) continue;
      const std::string kernel =
          "__global__ void k(unsigned* out) { *out = answer(" + std::to_string(argument) + "); }";
      const CompileResult result = raw_build_of(TEXT_OF(FUNCTIONS(__device__)) + kernel, arch);
      EXPECT_THAT(functions_defined_in(result.ptx), testing::ElementsAre("k"));
      EXPECT_TRUE(has_immediate(result.cubin, answer(argument))) << argument << " for sm_" << arch;
      EXPECT_FALSE(has_immediate(result.cubin, answer(argument) + 1));
    }
  }
}

TEST(PtxInliner, LeavesWhatCannotOrMayNotBeInlined) {
  const CompileResult result = raw_build_of(R"(
    struct Pair { int a, b; };
    __device__ int leaf(int a) { return a + 1; }
    __device__ __noinline__ int marked(int a) { return leaf(a); }
    __device__ int recursive(int a) { return a < 2 ? a : recursive(a - 1) + leaf(a); }
    __device__ int of_struct(Pair pair) { return pair.a; }
    __device__ int with_array(int a) { int table[4] = {1, 2, 3, 4}; return table[a & 3]; }
    __device__ int with_shared() { __shared__ int cell; return cell++; }
    __device__ int pointed_to(int a) { return -a; }
    __device__ int (*pointer)(int) = pointed_to;
    __global__ void k(int* p) {
      *p = marked(p[1]) + recursive(p[2]) + of_struct({p[3], 0}) + with_array(p[4]) + with_shared() + pointer(p[5]);
    })");
  EXPECT_THAT(functions_defined_in(result.ptx),
              testing::UnorderedElementsAre("k", "marked", "recursive", "of_struct", "with_array", "with_shared",
                                            "pointed_to"));
}

TEST(PtxInliner, DeclaresAFunctionThatAnInlinedBodyCallsBeforeItIsDefined) {
  const auto calling = [](const std::string& callee) {
    return "()\n{\n\t{ // callseq 0\n\tcall.uni " + callee + ", ();\n\t} // callseq 0\n\tret;\n}\n";
  };
  const std::string ptx = inline_calls(".address_size 64\n.func late\n()\n;\n.visible .entry k" + calling("late") +
                                           ".func kept()\n{\n\tret;\n}\n.func late" + calling("kept"),
                                       {"kept"});
  EXPECT_THAT(functions_defined_in(ptx), testing::ElementsAre("k", "kept"));
  const CompileResult assembled =
      Compiler(test_toolkit(), 90).compile({.source = source_holding_ptx(ptx), .mode = &mode_named("O3")});
  EXPECT_EQ(assembled.status, CompileResult::kCompiled) << assembled.log;
}

TEST(PtxInliner, FindsTheNamesOfNoinlineFunctions) {
  EXPECT_THAT(noinline_names("__device__ __noinline__ int* f0 (int a);\ntemplate <class T> __noinline__ T g_1(T)"),
              testing::ElementsAre("f0", "g_1"));
}

}  // namespace
}  // namespace warpdiff
