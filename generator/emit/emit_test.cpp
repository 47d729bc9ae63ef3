#include "generator/emit/emit.h"

#include <gmock/gmock.h>

#include <set>

#include "generator/emit/cuda_words.h"
#include "generator/emit/module_budget.h"
#include "generator/text/testing/samples.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

using testing::HasSubstr;
using testing::Not;

Program program_of(const std::string& text) { return parse("warpdiff 1\n" + text, "test"); }

TEST(Emit, WritesASmallKernelAsAPersonWould) {
  const Program program = program_of(R"(
launch blocks(2) threads(64)
row const u32 in[3]
row u32 out[1]
shared u32 unused
kernel {
  u32 v
  u32 w
  i32 i
  v = in[2]
  for (i = 0; i < 4; i += 1) { v = mul.u32(add.u32(v, 7:u32), not.u32(v)) }
  out[0] = v
})");
  EXPECT_EQ(emit(program), R"(extern "C" __global__ void k(const unsigned* in, unsigned* out) {
  unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  in += thread * 3; out += thread;
  unsigned v = in[2];
  for (int i = 0; i < 4; ++i) {
    v = (v + 7) * ~v;
  }
  out[0] = v;
}
)");
}

TEST(Emit, SendsEachJumpToItsTarget) {
  EXPECT_EQ(emit(parse(sample_texts()[0], "control.wd")), contents_of("generator/emit/testdata/control.cu"));
}

TEST(Emit, KeepsTypesAndQualifiersExact) {
  const std::string code = emit(parse(sample_texts()[1], "data.wd"));
  for (const char* expected :
       {"(unsigned)flags_.flags_ - int_", "((volatile unsigned char*)&v)[1] = ((const unsigned char*)in)[5];",
        "first_(*(unsigned const (*)[2])in)", "unsigned* const& where_, const unsigned*& reader_", "-(-1.5f)",
        "\n__shared__ Crate crate_;", "\n  __shared__ unsigned* slot_;", "(&e)->pair_ = uint2_;",
        "{1.0 / 0.0, -1.0 / 0.0, 0.0 / 0.0, 5e-324}", "__maxnreg__(32) __cluster_dims__(1, 1, 1) k("}) {
    EXPECT_THAT(code, HasSubstr(expected));
  }
}

TEST(Emit, DeclaresEarlyALocalThatItsFirstValueMentions) {
  const std::string code = emit(program_of("kernel {\nu32 v\ni32 i\nv = v\nfor (i = i; i < 1; i += 1) {}\n}"));
  EXPECT_THAT(code, HasSubstr("  unsigned v;\n  int i;\n  v = v;\n  for (i = i;"));
}

TEST(Emit, MakesNansCanonicalOnlyWhereTheirBitsCouldShow) {
  const auto emitted = [](const std::string& value) {
    return emit(program_of(
        "launch blocks(1) threads(1)\nrow const u32 in[1]\nrow u32 out[1]\nkernel {\nout[0] = " + value + "\n}"));
  };
  EXPECT_THAT(emitted("ptx_abs_f16x2.u32(ptx_neg_f16x2.u32(in[0]))"),
              HasSubstr("= canonical_f16x2(ptx_abs_f16x2_u32(ptx_neg_f16x2_u32(in[0])));"));
  EXPECT_THAT(emitted("ptx_set_ge_u32_f16x2.u32(ptx_neg_f16x2.u32(in[0]), in[0])"), Not(HasSubstr("canonical")));
  for (const std::string consumer : {"ptx_set_ge_u32_bf16x2", "ptx_min_xorsign_abs_f16x2", "xor"}) {
    EXPECT_THAT(emitted(consumer + ".u32(ptx_neg_f16x2.u32(in[0]), in[0])"), HasSubstr("canonical_f16x2(ptx_neg"));
  }
}

TEST(Emit, WritesLiteralsOfExactlyTheirType) {
  using enum Scalar;
  EXPECT_EQ(cuda_literal(kBool, 1), "true");
  EXPECT_EQ(cuda_literal(kI8, 0x80), "(signed char)-128");
  EXPECT_EQ(cuda_literal(kU16, 0xffff), "(unsigned short)0xffff");
  EXPECT_EQ(cuda_literal(kI32, 0x80000000), "(-0x7fffffff - 1)");
  EXPECT_EQ(cuda_literal(kI32, 0x80000001), "-0x7fffffff");
  EXPECT_EQ(cuda_literal(kI64, Word{1} << 63), "(-0x7fffffffffffffffll - 1)");
  EXPECT_EQ(cuda_literal(kU64, 7), "7ull");
  EXPECT_EQ(cuda_literal(kF32, 0x80000000), "-0.0f");
  EXPECT_EQ(cuda_literal(kF32, 0x3dcccccd), "0.1f");
  EXPECT_EQ(cuda_literal(kF32, 0x7f800000), "__uint_as_float(0x7f800000u)");
  EXPECT_EQ(cuda_literal(kF64, 0x4000000000000000), "2.0");
}

TEST(Emit, RenamesOnlyWhatMightClashAndNeverMergesNames) {
  for (const char* safe : {"v3", "s0", "f1", "in", "out", "in_u64", "out_u64", "i"}) EXPECT_EQ(cuda_name(safe), safe);
  std::set<std::string> taken = {"k", "y0", "j1", "int", "min", "thread", "T", "__device__", "v3_p0"};
  for (const char* name : {"k", "k_", "y0", "j1", "int", "min", "thread", "T", "_", "__device_", "u__u", "v3_p0"}) {
    EXPECT_TRUE(taken.insert(cuda_name(name)).second) << name;
  }
}

TEST(Emit, GivesEachProgramOfAModuleItsOwnSymbolsAndSharesHelpers) {
  const Program program = program_of("host_constant u32 c0\ndevice u32 d\nkernel { @atomic_cas_mul(d, c0) }");
  const std::string code = emit_module(std::array{&program, &program});
  for (const size_t position : {0, 1}) {
    EXPECT_THAT(code, HasSubstr("void " + symbol_name("k", {position, 2}) + "()"));
    EXPECT_THAT(code, HasSubstr("__constant__ unsigned " + symbol_name("c0", {position, 2}) + ";"));
  }
  EXPECT_NE(symbol_name("k", {0, 2}), symbol_name("k", {1, 2}));
  ASSERT_THAT(code, HasSubstr("T atomic_multiply("));
  EXPECT_EQ(code.find("T atomic_multiply("), code.rfind("T atomic_multiply("));
  EXPECT_THAT(emit(program_of("kernel {}")), Not(HasSubstr("atomic_multiply")));
}

TEST(ModuleBudget, PoolsConstantsAndTheSharedMemoryOfPointerCallers) {
  const Program table = program_of("constant u8 c[40000]\nkernel {}");
  const Program direct = program_of("shared u8 s[40000]\nfunction f() {}\nkernel { f() }");
  const Program indirect = program_of("shared u8 s[40000]\nfunction f() {}\nkernel { (true ? f : f)() }");
  ModuleBudget budget;
  for (const Program* program : {&table, &direct, &direct, &indirect}) EXPECT_TRUE(budget.try_add(*program));
  EXPECT_FALSE(budget.try_add(table));
  EXPECT_FALSE(budget.try_add(indirect));
  EXPECT_TRUE(budget.try_add(direct));
}

}  // namespace
}  // namespace warpdiff
