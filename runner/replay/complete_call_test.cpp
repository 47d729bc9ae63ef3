#include "runner/replay/complete_call.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "runner/compile/compiler.h"
#include "runner/testing/machine.h"

namespace warpdiff {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string completed(const std::string& ptx, const LaunchFlags& given) {
  const PtxListing listing = parse_ptx(ptx);
  const KernelSignature signature = signature_of(listing, functions_of(listing).back().name).value();
  const LaunchFlags flags = flags_of(complete_call(given, signature, 90), "");
  EXPECT_EQ(flags_of(complete_call(flags, signature, 90), ""), flags);
  return fmt::format("{} {} {} | {}", flags.grid, flags.block, flags.dynamic_shared_bytes.value(),
                     fmt::join(flags.arguments, " "));
}

std::string completed_kernel(const std::string& source, const std::vector<std::string>& arguments = {}) {
  Compiler compiler(test_toolkit(), 90);
  return completed(compiler.compile({.source = source, .mode = &mode_named("O3"), .ptx_only = true}).ptx,
                   {.arguments = arguments});
}

std::string triton(const std::string& name) { return file_text("runner/testdata/user-files/triton_" + name + ".ptx"); }

TEST(CompleteCall, NeedsOnlyTheGridAndSizesOfTritonsKernels) {
  EXPECT_EQ(
      completed(triton("add"), {.grid = "1024", .arguments = {"i32=1048576"}}),
      "1024 128 0 | in:f32:4194304=ordinary in:f32:4194304=ordinary out:f32:4194304 i32=1048576 in:u8:1=0 in:u8:1=0");
  EXPECT_EQ(completed(triton("product"), {.grid = "8,8", .arguments = {"i32=512", "i32=512", "i32=1024"}}),
            "8,8 128 232448 | in:f16:524288=ordinary in:f16:524288=ordinary out:u32:524288 i32=512 i32=512 i32=1024 "
            "in:u8:1=0 in:u8:1=0");
}

TEST(CompleteCall, KeepsWhatIsGivenInItsPlace) {
  EXPECT_EQ(completed(triton("softmax"), {.dynamic_shared_bytes = 16, .arguments = {"out:f32:9", "i32=3", "i32=3"}}),
            "2 128 16 | out:f32:9 in:f32:8192=ordinary i32=3 i32=3 in:u8:1=0 in:u8:1=0");
}

TEST(CompleteCall, AnyTwoPointersAreAnInputAndAnOutputUnlessOnlyTheFirstIsWritten) {
  EXPECT_EQ(completed_kernel("__global__ void k(const float* a, float* b) { *b = *a + 1; }"),
            "2 64 0 | in:u32:4096 out:u32:4096");
  EXPECT_EQ(completed_kernel("__global__ void k(float* b, const float* a) { *b = *a + 1; }"),
            "2 64 0 | out:f32:4096 in:f32:4096=ordinary");
}

TEST(CompleteCall, TellsPointersFromCountsAndIndicesFromData) {
  EXPECT_EQ(
      completed_kernel(
          R"(__global__ void __launch_bounds__(32) k(long long at, const char* bytes, const int* index, int unused,
                                double* data, unsigned* sum) { data[index[0]] += bytes[at]; atomicAdd(sum, 1); })",
          {"i64=5"}),
      "2 32 0 | i64=5 in:u8:4096 in:u32:4096=ordinary u8=0,0,0,0 inout:f64:4096=ordinary out:u32:4096");
}

TEST(CompleteCall, FindsThePointersInsideAStruct) {
  EXPECT_EQ(
      completed_kernel("struct S { short* to; int unused, n; }; __global__ void k(S s) { *s.to = s.n; }", {"i32=7"}),
      "2 64 0 | out:u16:4096 u8=0,0,0,0 i32=7");
}

TEST(CompleteCall, AsksForWhatIsMissingAndRefusesWhatDoesNotFit) {
  try {
    completed(triton("product"), {.arguments = {"i32=8"}});
    ADD_FAILURE() << "two values are missing";
  } catch (const MissingValues& missing) {
    EXPECT_THAT(missing.what(), HasSubstr("parameter 5 (i32), parameter 6 (i32)"));
    EXPECT_THAT(missing.example, testing::ElementsAre("i32=64", "i32=64"));
  }
  const auto refuses = [](const LaunchFlags& given, const char* why) {
    EXPECT_THAT([&] { completed(triton("add"), given); }, ThrowsMessage<InputError>(HasSubstr(why)));
  };
  refuses({.arguments = {"i64=8"}}, "parameter 4 takes a value of 4 bytes");
  refuses({.arguments = {"i32=8", "i32=9"}}, "--arg i32=9: the kernel has no parameter left");
  refuses({.block = "64", .arguments = {"i32=8"}}, "requires --block 128");
  refuses({.arguments = {"in:f32:8", "in:f32:8", "in:f32:8", "i32=8"}}, "nothing to compare");
}

}  // namespace
}  // namespace warpdiff
